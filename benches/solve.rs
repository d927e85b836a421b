//! Whole searches through the public API, on the project's own levels.
//!
//! Rates are in states expanded or, for the tiny levels, in levels.

use divan::Bencher;
use divan::counter::ItemsCount;
use sokodeep::{Answer, Collection, Config, Level, Limit, Outcome};

const STARTER: &str = include_str!("../levels/starter.xsb");
const SHOWCASE: &str = include_str!("../levels/showcase.xsb");
const DEEP: &str = include_str!("../levels/deep.xsb");
/// About a second of work, and several times what 32M holds without files.
const EXPANDED: u64 = 4_000_000;

fn main() {
    divan::main();
}

fn read(text: &'static str) -> Vec<Level> {
    let entries = Collection::from_reader("built in", text.as_bytes());
    entries.map(|entry| entry.unwrap().level.unwrap()).collect()
}

fn config(settings: &[(&str, &str)]) -> Config {
    let mut config = Config::default();
    config.apply_file("plain-bfs").unwrap();
    for (key, value) in settings {
        config.set(key, value).unwrap();
    }
    config
}

fn prove(level: &Level, config: &Config) -> Answer {
    let answer = sokodeep::solve(level, config).unwrap();
    assert!(matches!(answer.outcome, Outcome::Optimal(_)));
    answer
}

/// The same states of a deep level, whatever the settings.
fn expand(bencher: Bencher, position: usize, settings: &[(&str, &str)]) {
    let level = &read(DEEP)[position - 1];
    let mut config = config(settings);
    config.max_expanded = Some(EXPANDED);
    bencher.counter(ItemsCount::new(EXPANDED)).bench_local(|| {
        let answer = sokodeep::solve(level, &config).unwrap();
        assert_eq!(answer.outcome, Outcome::Stopped(Limit::Work));
    });
}

#[divan::bench(args = ["both", "forward", "backward"], sample_count = 3)]
fn showcase(bencher: Bencher, direction: &str) {
    let (level, config) = (&read(SHOWCASE)[0], config(&[("direction", direction)]));
    let expanded = ItemsCount::new(prove(level, &config).expanded);
    bencher
        .counter(expanded)
        .bench_local(|| prove(level, &config));
}

#[divan::bench(args = [1, 2, 3], sample_count = 3)]
fn deep(bencher: Bencher, position: usize) {
    expand(bencher, position, &[]);
}

#[divan::bench(args = ["1", "2"], sample_count = 3)]
fn threads(bencher: Bencher, threads: &str) {
    expand(bencher, 1, &[("threads", threads)]);
}

/// One thread, since too little memory would also take threads away.
#[divan::bench(args = ["32M", "8G"], sample_count = 3)]
fn spilling(bencher: Bencher, memory: &str) {
    expand(bencher, 1, &[("memory", memory), ("threads", "1")]);
}

/// `auto` is AVX2 where the processor has it.
#[divan::bench(args = ["portable", "auto"], sample_count = 3)]
fn cpu(bencher: Bencher, cpu: &str) {
    expand(bencher, 1, &[("cpu", cpu), ("threads", "1")]);
}

/// Mostly the cost of starting a search.
#[divan::bench(sample_count = 100)]
fn tiny_levels(bencher: Bencher) {
    let (levels, config) = (read(STARTER), config(&[]));
    bencher.counter(levels.len()).bench_local(|| {
        for level in &levels {
            prove(level, &config);
        }
    });
}
