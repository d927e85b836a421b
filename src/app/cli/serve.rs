//! `sokodeep serve`.

use std::io::{self, ErrorKind, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;

use super::exit::{Failure, Status};
use super::settings::Settings;
use super::signals::Signals;
use crate::app::web::{self, Searches, Site};
use crate::solver::machine;

const SETTINGS: &[&str] = &["memory", "disk", "threads", "priority"];

#[derive(clap::Args)]
#[command(mut_args = Settings::only(SETTINGS))]
pub struct Args {
    /// The port on 127.0.0.1; 0 takes any that is free
    #[arg(long, value_name = "N", default_value_t = 7656)]
    port: u16,
    /// Also show the jobs and experiments under this folder
    #[arg(long, value_name = "DIR")]
    jobs: Option<PathBuf>,
    /// How many searches may run at once; they share the memory and the disk equally
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u8).range(1..=64))]
    searches: u8,
    #[command(flatten)]
    settings: Settings,
}

pub fn run(args: &Args) -> Result<Status, Failure> {
    let config = args.settings.heed(SETTINGS)?;
    if let Some(folder) = args.jobs.as_ref().filter(|folder| !folder.is_dir()) {
        let folder = folder.display();
        return Err(Failure::usage(format!("{folder}: there is no such folder")));
    }
    let port = args.port;
    let failed = |error: io::Error| {
        Failure::fault(match error.kind() {
            ErrorKind::AddrInUse => format!("port {port} is in use; choose another with --port"),
            _ => format!("cannot serve on port {port}: {error}"),
        })
    };
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(failed)?;
    let signals = Signals::install()?;
    machine::return_freed_memory();
    let site = Site {
        searches: Searches::new(&config, args.searches.into()),
        jobs: args.jobs.clone(),
    };
    let address = listener.local_addr().map_err(failed)?;
    signals.unless_stuck(|| writeln!(io::stdout(), "http://{address}/"))?;
    web::serve(listener, site, signals.flag()).map_err(failed)?;
    Ok(signals.status_or(Status::Success))
}
