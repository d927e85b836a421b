use std::fs;

use fastrand::Rng;
use tempfile::TempDir;

use super::*;
use crate::config::Config;
use crate::format::replay_lurd;
use crate::job::Bound;
use crate::level::Solution;
use crate::testing::levels::{Sketch, randomly_numbered, rooms};

fn scratch() -> (TempDir, Library) {
    let folder = TempDir::new().unwrap();
    let library = Library::at(folder.path().join("data/library.sqlite")).unwrap();
    (folder, library)
}

fn tamper(library: &Library, statements: &str) {
    let connection = rusqlite::Connection::open(library.path()).unwrap();
    connection.execute_batch(statements).unwrap();
}

fn solve(level: &Level) -> Option<Solution> {
    let answer = crate::solve(level, &Config::default()).unwrap();
    answer.outcome.solution().cloned()
}

fn play(level: &Level, moves: &str) -> Solution {
    replay_lurd(level, moves).unwrap()
}

fn transposed(level: &Level) -> Level {
    let mut sketch = Sketch::of(level);
    let squares = [&mut sketch.floor, &mut sketch.boxes, &mut sketch.goals];
    for square in squares.into_iter().flatten().chain([&mut sketch.player]) {
        std::mem::swap(&mut square.x, &mut square.y);
    }
    sketch.draw().unwrap()
}

/// Takes two pushes.
fn hall() -> Level {
    let rows = [
        "########", "#      #", "#      #", "# @$ . #", "#      #", "#      #", "########",
    ];
    Level::from_rows(&rows).unwrap()
}

#[test]
fn what_is_found_in_a_disguise_agrees_with_brute_force() {
    let (_folder, library) = scratch();
    let mut stored = 0;
    for sample in &rooms()[..60] {
        let page = library.page(&sample.level);
        let bound = sample
            .fewest_pushes
            .map_or(Bound::Unsolvable, Bound::Pushes);
        page.add_bound("", bound, &Builds("1".into())).unwrap();
        solve(&sample.level).into_iter().for_each(|solution| {
            page.add("", &solution).unwrap();
        });
        let disguise = transposed(&sample.level);
        let known = library.page(&disguise).find().unwrap();
        if page.is_trivial() || sample.level.is_solved() {
            assert_eq!(known.standing(), Standing::Trivial);
            continue;
        }
        stored += 1;
        let pushes = known
            .solutions
            .first()
            .map(|best| disguise.replay(best.directions()).unwrap().metrics().pushes);
        assert_eq!(pushes, sample.fewest_pushes, "{}", sample.drawing());
        assert_eq!(known.proof.map(|proof| proof.bound), Some(bound));
        assert_eq!(known.doubts, []);
    }
    assert!(stored > 40);
}

#[test]
fn numbered_levels_are_apart_and_are_listed_with_their_numbers() {
    let (_folder, library) = scratch();
    let mut rng = Rng::with_seed(8);
    for sample in rooms()
        .iter()
        .filter(|sample| sample.level.boxes().len() > 1)
        .take(30)
    {
        let numbered = randomly_numbered(&mut rng, &sample.level);
        let form = numbered.normal_form();
        let keeps_numbers = form.level().is_some_and(Level::is_numbered);
        if let Some(solution) = solve(&numbered).filter(|_| keeps_numbers) {
            library.page(&numbered).add("", &solution).unwrap();
            assert_eq!(library.page(&sample.level).find().unwrap().solutions, []);
        }
    }
    assert!(library.count().unwrap() > 3);
    let check = |entry: &Entry, known: Known| {
        assert!(entry.level.as_ref().unwrap().is_numbered());
        assert_eq!((known.solutions.len(), known.doubts.len()), (1, 0));
        Ok::<_, LibraryError>(())
    };
    library.each(None, check).unwrap();
}

#[test]
fn each_category_keeps_its_best() {
    let (_folder, library) = scratch();
    let level = hall();
    let page = library.page(&level);
    let add = |moves| page.add("", &play(&level, moves)).unwrap();
    let found = || Vec::from_iter(page.find().unwrap().solutions.iter().map(Solution::lurd));
    let [short_detour, long_walk, longer_walk] = ["RurDldRdrU", "RudududududR", "RududududududR"];
    for moves in [short_detour, long_walk, longer_walk] {
        assert_eq!(add(moves), Added::Stored);
    }
    assert_eq!(add(long_walk), Added::Known);
    assert_eq!(found(), [long_walk, longer_walk, short_detour]);
    assert_eq!(
        page.find().unwrap().honours()[0],
        [Category::Pushes, Category::BoxLines]
    );

    assert_eq!(library.set_kept(1).unwrap(), 1);
    assert_eq!(
        Library::at(library.path().into()).unwrap().kept().unwrap(),
        1
    );
    assert_eq!(add(longer_walk), Added::Outranked);
    assert_eq!(found(), [long_walk, short_detour]);
    assert_eq!(add("RR"), Added::Stored);
    assert_eq!(found(), ["RR"]);
}

#[test]
fn a_refuted_or_changed_bound_is_not_believed() {
    let (_folder, library) = scratch();
    let level = hall();
    let page = library.page(&level);
    page.add("", &play(&level, "RurDldRdrU")).unwrap();
    for (bound, version) in [
        (Bound::Pushes(1), "a"),
        (Bound::Pushes(6), "b"),
        (Bound::Unsolvable, "c"),
    ] {
        page.add_bound("", bound, &Builds(version.into())).unwrap();
    }
    let known = page.find().unwrap();
    // Parity makes 2 of the 1.
    assert_eq!(
        (known.standing(), known.lower_bound()),
        (Standing::Solved, 2)
    );
    assert!(matches!(
        known.doubts[..],
        [Doubt::Refuted(_, 4), Doubt::Refuted(_, 4)]
    ));

    assert_eq!(
        ["b", "c", "d"].map(|version| library.drop_bounds(version).unwrap()),
        [1, 1, 0]
    );
    tamper(&library, "UPDATE bounds SET pushes = 4");
    let known = page.find().unwrap();
    assert_eq!(
        (known.proof, known.doubts),
        (None, vec![Doubt::BrokenBound])
    );
}

#[test]
fn a_commit_takes_every_bound_that_it_had_a_part_in_and_no_other() {
    let (_folder, library) = scratch();
    let level = hall();
    let page = library.page(&level);
    for (pushes, builds) in [
        (2, "1"),
        (4, "1@aaaaaaaa"),
        (6, "1@aaaaaaaa 1@bbbbbbbb"),
        (8, "1@bbbbbbbb 1@cccccccc"),
    ] {
        let builds = Builds(builds.into());
        page.add_bound("", Bound::Pushes(pushes), &builds).unwrap();
    }
    let drop = |name| {
        (
            library.drop_bounds(name).unwrap(),
            page.find().unwrap().lower_bound(),
        )
    };
    assert_eq!(
        ["bbbbbbb", "ccccccc", "1"].map(drop),
        [(2, 4), (0, 4), (2, 0)]
    );
}

#[test]
fn a_broken_solution_is_passed_over_and_takes_no_place() {
    let (_folder, library) = scratch();
    let level = hall();
    let page = library.page(&level);
    library.set_kept(1).unwrap();
    page.add("", &play(&level, "RR")).unwrap();
    tamper(&library, "UPDATE solutions SET moves = 'l'");
    let longer = play(&level, "RudR");
    assert_eq!(page.add("", &longer).unwrap(), Added::Stored);
    let known = page.find().unwrap();
    assert_eq!(
        (known.solutions, known.doubts),
        (vec![longer], vec![Doubt::BrokenSolution])
    );
}

#[test]
fn reading_makes_no_file_and_sees_one_that_comes_later() {
    let (folder, library) = scratch();
    let level = hall();
    let standing = || library.page(&level).find().unwrap().standing();
    assert_eq!(standing(), Standing::Unsolved);
    assert_eq!(
        (library.count().unwrap(), library.drop_bounds("1").unwrap()),
        (0, 0)
    );
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    let other = Library::at(library.path().into()).unwrap();
    other.page(&level).add("", &play(&level, "RR")).unwrap();
    assert_eq!(standing(), Standing::Solved);
}

#[test]
fn a_job_hears_once_of_a_library_that_fails_under_it() {
    use crate::job::Knowledge;
    let (_folder, library) = scratch();
    let for_job = JobLibrary::new(Library::at(library.path().into()).unwrap()).unwrap();
    tamper(&library, "PRAGMA user_version = 2");
    for number in [1, 2] {
        assert!(for_job.recall(number, &hall()).solutions.is_empty());
    }
    let remarks = for_job.take_remarks();
    assert!(matches!(
        remarks[..],
        [Remark::Failed(LibraryError::Newer { found: 2, .. })]
    ));
}
