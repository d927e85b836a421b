use super::Direction::*;
use super::*;

fn level(rows: &str) -> Result<Level, LevelError> {
    Level::from_rows(&rows.split('|').collect::<Vec<_>>())
}

#[test]
fn decoration_is_drawn_but_not_played() {
    let level = level("  ##### *|  #@$.#|  #####").unwrap();
    assert_eq!((level.width(), level.height()), (7, 3));
    assert_eq!(level.boxes(), [Square { x: 2, y: 1 }]);
    assert_eq!(level.floor().len(), 3);
    assert_eq!(level.rows()[0], "##### *");
    assert_eq!(level.neighbour(level.player(), Left), None);
    assert!(!level.is_open() && !level.is_solved());
}

#[test]
fn rows_read_back_to_the_same_level() {
    for rows in ["***||#####|#@$.#|#####", "-@$.-|--", "_###|_#@$.|_###"] {
        let level = level(rows).unwrap();
        assert_eq!(Level::from_rows(&level.rows()), Ok(level));
    }
}

#[test]
fn each_flaw_is_named() {
    for (rows, error) in [
        ("", "no player"),
        ("#@ #", "no boxes"),
        (" #@$.@#", "row 1, column 6: more than one player"),
        ("#@$.#|#é", "row 2, column 2: unknown character 'é'"),
        ("#@$$.#", "2 boxes, 1 goals: the numbers must be equal"),
        ("#@*#$", "row 1, column 5: a box outside the player's area"),
        (".#@*#", "row 1, column 1: a goal outside the player's area"),
    ] {
        assert_eq!(level(rows).unwrap_err().to_string(), error);
    }
}

#[test]
fn the_floor_limit_is_exact() {
    let corridor = |cells: usize| level(&format!("#@$.{}#", " ".repeat(cells - 3)));
    assert_eq!(corridor(65_535).unwrap().floor().len(), 65_535);
    assert_eq!(corridor(65_536).unwrap_err().flaw, Flaw::TooMuchFloor);
}

#[test]
fn replay_names_the_first_bad_move() {
    let level = level("#$@ $$..#|####.####").unwrap();
    let error = |steps: &[Direction]| level.replay(steps.iter().copied()).unwrap_err();
    assert_eq!(error(&[Right, Up, Up]), ReplayError::WalksIntoWall(2));
    assert_eq!(error(&[Left]), ReplayError::PushesIntoWall(1));
    assert_eq!(error(&[Right, Right]), ReplayError::PushesIntoBox(2));
    assert_eq!(error(&[Right]), ReplayError::Unsolved(3));
}

#[test]
fn a_walk_between_pushes_does_not_end_a_box_line() {
    let level = level("#.$@$ .#").unwrap();
    let solution = level
        .replay([Right, Left, Right, Right, Left, Left, Left])
        .unwrap();
    assert_eq!(solution.lurd(), "RlrRllL");
    let expected = Metrics {
        moves: 7,
        pushes: 3,
        box_lines: 2,
        box_changes: 2,
        pushing_sessions: 3,
        player_lines: 4,
    };
    assert_eq!(solution.metrics(), expected);
}
