//! Solves a level on another thread, prints its bounds each second, and cancels it after ten.
//!
//! `cargo run --release --no-default-features --example watch -- levels/hard.xsb`

use std::error::Error;
use std::thread;
use std::time::Duration;

use sokodeep::{Collection, Config, Size, Solver};

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("name a file of levels")?;
    let entry = Collection::open(path.as_ref())?.next();
    let level = entry.ok_or("the file has no level")??.level?;
    let solver = Solver::new(Config::default()).with_memory(Size::from_bytes(256 << 20));

    let answer = thread::scope(|scope| {
        let search = scope.spawn(|| solver.solve(&level));
        for _ in (0..10).take_while(|_| !search.is_finished()) {
            thread::sleep(Duration::from_secs(1));
            let progress = solver.progress();
            println!(
                "at least {}, best {:?}",
                progress.lower_bound, progress.upper_bound
            );
        }
        solver.cancel();
        search.join().expect("the solver does not panic")
    })?;

    match answer.outcome.solution() {
        Some(solution) => println!("at least {}; {}", answer.lower_bound, solution.lurd()),
        None => println!("{:?}", answer.outcome),
    }
    Ok(())
}
