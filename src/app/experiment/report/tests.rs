//! Reports of results that are made up, so that they can be wrong, odd or many.

use std::fs;

use super::disagreement::{Claim, find};
use super::{Report, Summary, plot, spreadsheet};
use crate::app::experiment::result::RunStatus::*;
use crate::app::experiment::result::{Results, Row, RunResult, RunStatus};
use crate::board::PerSide;
use crate::job::BoundsAt;

fn result(status: RunStatus, seconds: f64) -> RunResult {
    let length = matches!(status, Optimal | Solved).then_some(10);
    RunResult {
        format: 1,
        status,
        claim: "pushes".into(),
        solution: length.map(|_| "RR".into()),
        pushes: length,
        moves: length,
        length,
        lower_bound: if status == Optimal { 10 } else { 0 },
        version: "1.2.3".into(),
        settings: [("freeze".into(), "true".into())].into(),
        wall_seconds: seconds,
        cpu_seconds: seconds,
        peak_memory_bytes: (seconds * 1000.0) as u64,
        layers: PerSide::from_fn(|_| vec![1, 5, 20, 0]),
        bounds: vec![BoundsAt {
            seconds,
            lower: 3,
            upper: length,
        }],
        ..RunResult::default()
    }
}

fn claiming(status: RunStatus, lower_bound: u64, length: Option<u64>) -> RunResult {
    RunResult {
        lower_bound,
        length,
        ..result(status, 1.0)
    }
}

/// A variant, a level and how its run ended. The same two again are a repeat.
fn results<'a>(runs: impl IntoIterator<Item = (&'a str, usize, Option<RunResult>)>) -> Results {
    let mut repeats = std::collections::HashMap::new();
    let (mut variants, mut rows) = (Vec::<String>::new(), Vec::new());
    for (variant, level, result) in runs {
        if !variants.iter().any(|known| known == variant) {
            variants.push(variant.into());
        }
        let repeat = repeats.entry((variant, level)).or_default();
        *repeat += 1;
        rows.push(Row {
            id: format!("r{}", rows.len()),
            set: "set".into(),
            level,
            title: String::new(),
            fingerprint: format!("f{level}"),
            variant: variant.into(),
            repeat: *repeat,
            result,
        });
    }
    Results {
        name: "trial".into(),
        variants,
        rows,
    }
}

fn html(results: &Results) -> String {
    Report::new(results, None).unwrap().html()
}

#[test]
fn only_a_claim_that_a_solution_refutes_is_a_disagreement() {
    let optimum = |length| claiming(Optimal, length, Some(length));
    let solution = |length| claiming(Solved, 0, Some(length));
    let bound = |bound| claiming(Stopped, bound, None);
    let in_moves = RunResult {
        claim: "moves".into(),
        ..optimum(30)
    };
    let cases = [
        (optimum(10), optimum(12), Some(Claim::Optimum(12))),
        (optimum(12), solution(10), Some(Claim::Optimum(12))),
        (bound(11), solution(10), Some(Claim::LowerBound(11))),
        (bound(11), optimum(10), Some(Claim::LowerBound(11))),
        (
            result(Unsolvable, 1.0),
            solution(10),
            Some(Claim::Unsolvable),
        ),
        (optimum(10), optimum(10), None),
        (optimum(10), solution(12), None),
        (bound(10), solution(10), None),
        (result(Unsolvable, 1.0), bound(99), None),
        (claiming(Failed, 99, None), optimum(10), None),
        (in_moves, optimum(10), None),
    ];
    for (one, other, expected) in cases {
        for [one, other] in [[&one, &other], [&other, &one]].map(|pair| pair.map(Clone::clone)) {
            let mut both = results([("a", 1, Some(one)), ("b", 2, Some(other))]);
            assert!(find(&both).is_empty());
            both.rows[1].fingerprint = both.rows[0].fingerprint.clone();
            let claims: Vec<_> = find(&both).iter().map(|found| found.claim).collect();
            assert_eq!(claims, Vec::from_iter(expected), "{both:?}");
        }
    }
}

#[test]
fn a_level_counts_as_its_median_run_and_times_are_of_common_levels() {
    let run = |variant, level, status, seconds| (variant, level, Some(result(status, seconds)));
    let results = results([
        run("greedy", 1, Solved, 0.1),
        run("a", 1, Optimal, 9.0),
        run("a", 1, Optimal, 1.0),
        run("a", 1, Optimal, 2.0),
        run("a", 2, Unsolvable, 5.0),
        run("b", 1, Optimal, 3.0),
        run("b", 1, Failed, 0.1),
        run("b", 1, Optimal, 1.0),
        run("b", 2, Unsolvable, 1.0),
        run("b", 2, Stopped, 7.0),
        ("greedy", 2, None),
    ]);
    let summary = Summary::of(&results);
    let [greedy, a, b] = &summary.variants[..] else {
        panic!("three variants");
    };
    assert_eq!((greedy.solved, greedy.not_run, greedy.ratio), (1, 1, None));
    assert_eq!(
        (a.proved, a.common_seconds, a.ratio),
        (2, Some(2.0), Some(1.0))
    );
    assert_eq!(
        (b.proved, b.stopped, b.failed, b.ratio),
        (1, 1, 0, Some(1.5))
    );
    assert_eq!(
        (summary.common_levels, a.peak_memory_bytes),
        (1, Some(9000))
    );
    let page = html(&results);
    assert!(page.contains("median") && page.contains("Errors in 1 run<"));
}

#[test]
fn names_and_errors_stay_text() {
    for formula in ["=", "+", "-", "@", "\t=", " ="] {
        let text = format!("{formula}1,\"</text><script>&\u{1b}\u{202e}\n");
        let odd = |status| RunResult {
            claim: text.clone(),
            error: Some(text.clone()),
            version: text.clone(),
            settings: [(text.clone(), text.clone())].into(),
            ..result(status, 1.0)
        };
        let mut results =
            results([Optimal, Unsolvable, Failed].map(|end| (&*text, 1, Some(odd(end)))));
        results.name = text.clone();
        for row in &mut results.rows {
            (row.set, row.title) = (text.clone(), text.clone());
        }
        let page = Report::new(&results, Some([&text, &text])).unwrap().html();
        assert!(!page.contains("<script") && !page.contains(['\u{1b}', '\u{202e}']));
        assert!(page.contains("&lt;/text&gt;&lt;script&gt;&amp;"));

        let mut sheet = Vec::new();
        spreadsheet::write(&results, &mut sheet).unwrap();
        let line = csv::Reader::from_reader(&sheet[..])
            .records()
            .next()
            .unwrap()
            .unwrap();
        let cells: Vec<_> = line.iter().filter(|cell| cell.contains("script")).collect();
        assert_eq!(cells.len(), 7);
        assert!(cells.iter().all(|cell| cell.starts_with('\'')), "{cells:?}");
    }
}

#[test]
fn an_experiment_without_runs_has_both_files() {
    let folder = tempfile::tempdir().unwrap();
    let nothing = results([]);
    let report = Report::new(&nothing, None).unwrap();
    let paths = report.write(&folder.path().join("new")).unwrap();
    let [sheet, page] = paths.map(|path| fs::read_to_string(path).unwrap());
    assert_eq!(sheet.lines().count(), 1);
    assert!(page.contains("0 levels") && !page.contains("<svg"));
}

#[test]
fn plots_take_no_data_and_extreme_data() {
    let times = [0.0, -1.0, f64::MIN_POSITIVE, 1.0, f64::MAX, f64::NAN];
    let at = |seconds| BoundsAt {
        seconds,
        lower: u64::MAX,
        upper: Some(0),
    };
    let mut plots = vec![
        plot::coverage(&[], 0),
        plot::proved_by_time(&[]),
        plot::layers(&[], &[0]),
        plot::layers(&[u64::MAX], &[1]),
        plot::scatter(["a", "b"], &[[None, None]]),
        plot::bounds(&times.map(at), 0.0, ""),
    ];
    for time in times {
        plots.push(plot::proved_by_time(&[("a", vec![time]), ("b", vec![])]));
        plots.push(plot::scatter(["a", "b"], &[[Some(time), None]]));
        plots.push(plot::bounds(&[at(time)], time, ""));
    }
    for svg in plots.into_iter().map(Result::unwrap) {
        assert!(svg.ends_with("</svg>\n") && svg.len() < 20_000, "{svg}");
        assert!(!svg.contains("NaN") && !svg.contains("inf"), "{svg}");
    }
}

#[test]
fn the_page_of_ten_thousand_runs_is_small_whatever_their_shape() {
    let mut random = fastrand::Rng::with_seed(1);
    for variants in [2, 8, 2000] {
        let names: Vec<_> = (0..variants).map(|number| format!("v{number}")).collect();
        let runs = (0..10_000).map(|index| {
            let status =
                [Optimal, Optimal, Optimal, Unsolvable, Stopped, Failed][random.usize(..6)];
            let mut result = result(status, 10f64.powf(random.f64() * 6.0 - 3.0));
            result.error = Some("e".repeat(if index < 500 { 20_000 } else { 1 }));
            result.machine.cpu = format!("cpu {index}");
            result.settings.insert("seed".into(), index.to_string());
            if index < 8 {
                result.wall_seconds = 1e4;
                result.layers =
                    PerSide::from_fn(|_| (0..50_000).map(|_| random.u64(..9999)).collect());
            }
            (&*names[index % variants], index / variants, Some(result))
        });
        let page = html(&results(runs));
        assert!(page.len() < 600_000, "{variants}: {} bytes", page.len());
        assert!(page.matches('<').count() < 10_000, "{variants}");
        assert!(page.contains("more are left out"));
    }
}
