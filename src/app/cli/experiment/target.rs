//! The experiment that a command works on.

use std::path::PathBuf;

use crate::app::cli::exit::Failure;
use crate::app::experiment::Experiment;

#[derive(clap::Args)]
pub struct Target {
    /// The experiment's TOML file
    pub file: PathBuf,
    /// The folder of its runs [default: NAME-results, beside NAME.toml]
    #[arg(long, value_name = "DIR")]
    pub dir: Option<PathBuf>,
}

impl Target {
    pub fn load(&self) -> Result<Experiment, Failure> {
        Ok(Experiment::load(&self.file, self.dir.as_deref())?)
    }
}
