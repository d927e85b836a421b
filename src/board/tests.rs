use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use fastrand::Rng;

use super::enclosure::Enclosure;
use super::*;
use crate::store::{Key, KeyTask, with_key};
use crate::testing::levels::{padded_rooms, random_floor, samples};
use crate::testing::{Trial, brute};

/// Two sizes for each number of words; some fill their words to the last bit.
const BITBOARD_SIZES: [(usize, usize); 12] = [
    (7, 8),
    (12, 5),
    (12, 10),
    (4, 26),
    (12, 15),
    (62, 3),
    (15, 16),
    (4, 52),
    (20, 18),
    (31, 12),
    (12, 40),
    (62, 8),
];

fn random_board(rng: &mut Rng, (width, height): (usize, usize)) -> Arc<Board> {
    Arc::new(Board::new(&random_floor(rng, width, height, 3)))
}

fn random_position(rng: &mut Rng, board: &Board, boxes: usize) -> Position {
    let mut cells: Vec<_> = board.cells().collect();
    rng.shuffle(&mut cells);
    Position {
        boxes: cells[..boxes].to_vec(),
        player: cells[boxes],
    }
}

/// The cells that `player` reaches while `is_free` holds.
fn plain_flood(board: &Board, player: Cell, is_free: impl Fn(Cell) -> bool) -> BTreeSet<Cell> {
    let (mut reached, mut open) = (BTreeSet::new(), vec![player]);
    while let Some(cell) = open.pop() {
        if cell != WALL && is_free(cell) && reached.insert(cell) {
            open.extend(Direction::ALL.map(|direction| board.next(cell, direction)));
        }
    }
    reached
}

fn region(board: &Board, Position { boxes, player }: &Position) -> BTreeSet<Cell> {
    let has_box = board.flags(boxes);
    plain_flood(board, *player, |cell| !has_box[usize::from(cell)])
}

#[test]
fn solvable_samples_take_every_layout() {
    let solvable = padded_rooms()
        .iter()
        .filter(|sample| sample.fewest_pushes.is_some());
    let boards: Vec<_> = solvable.map(|sample| Board::new(&sample.level)).collect();
    let words = boards
        .iter()
        .map(|board| board.layout.map_or(0, |layout| layout.words));
    assert_eq!(
        BTreeSet::from_iter(words),
        BTreeSet::from([0, 1, 2, 3, 4, 6, 8])
    );
    assert!(boards.iter().any(|board| board.transposed));
    let is_sparse = |board: &Board| board.cell_count() >= 64 * board.goals.len();
    assert!(
        boards
            .iter()
            .any(|board| board.layout.is_none() && is_sparse(board))
    );
}

fn check_bitboards<const N: usize>(rng: &mut Rng, board: &Board, layout: Layout) {
    let bit = |cell| layout.bit(board.place(cell));
    assert!(board.cells().map(bit).is_sorted_by(|a, b| a < b));
    let floor: Bits<N> = board.cells().map(bit).collect();
    let boxes = rng.usize(..board.cell_count() / 3);
    let position = random_position(rng, board, boxes);
    let free = floor ^ position.boxes.iter().copied().map(bit).collect();
    let reached = region(board, &position);

    let flooded = Bits::from_iter([bit(position.player)]).flood(free, layout.stride);
    assert_eq!(flooded, reached.iter().copied().map(bit).collect());
    assert_eq!(flooded.lowest(), bit(*reached.first().unwrap()));
    for direction in Direction::ALL {
        let stepped = reached
            .iter()
            .map(|&cell| board.next(cell, direction))
            .filter(|&cell| cell != WALL);
        assert_eq!(
            flooded.step(direction, layout.stride) & floor,
            stepped.map(bit).collect()
        );
    }
}

#[test]
fn floods_and_steps_agree_with_plain_searches() {
    let mut rng = Rng::with_seed(1);
    let mut sizes = BTreeSet::new();
    for size in BITBOARD_SIZES.repeat(10) {
        let board = random_board(&mut rng, size);
        let layout = board.layout.unwrap();
        let check = match layout.words {
            1 => check_bitboards::<1>,
            2 => check_bitboards::<2>,
            3 => check_bitboards::<3>,
            4 => check_bitboards::<4>,
            6 => check_bitboards::<6>,
            _ => check_bitboards::<8>,
        };
        check(&mut rng, &board, layout);
        sizes.insert(layout.words);
    }
    assert_eq!(sizes.len(), 6);
}

#[test]
fn the_enclosure_test_and_the_walker_agree_with_a_flood() {
    let mut rng = Rng::with_seed(2);
    let mut verdicts = BTreeMap::new();
    for size in [(5, 5), (9, 7), (70, 4), (24, 24)].repeat(6) {
        let board = random_board(&mut rng, size);
        let (mut enclosure, mut walker) = (Enclosure::new(&board), Walker::new(&board));
        for boxes in (1..=8).cycle().take(64) {
            let position = random_position(&mut rng, &board, boxes);
            let reached = region(&board, &position);
            let is_whole = reached.len() + boxes == board.cell_count();
            let said_whole = enclosure.leaves_one_region(&position.boxes);
            assert!(is_whole || !said_whole);
            *verdicts.entry((is_whole, said_whole)).or_insert(0) += 1;

            walker.set_boxes(&position.boxes);
            assert_eq!(Some(&walker.explore(position.player)), reached.first());
            assert!(
                board
                    .cells()
                    .all(|cell| walker.reaches(cell) == reached.contains(&cell))
            );
        }
    }
    // It misses a whole floor only where later boxes fill what earlier ones enclosed.
    let missed = verdicts.get(&(true, false)).unwrap_or(&0);
    assert!(
        verdicts[&(true, true)] > 10 * missed && verdicts[&(false, false)] > 100,
        "{verdicts:?}"
    );
}

#[test]
fn the_sides_of_a_box_are_joined_exactly_where_a_walk_joins_them() {
    let mut rng = Rng::with_seed(3);
    let mut parted = 0;
    for size in [(3, 3), (6, 5), (9, 7), (20, 3)].repeat(8) {
        let board = random_board(&mut rng, size);
        let sides = SidesOfBox::new(&board);
        for cell in board.cells() {
            for side in Direction::ALL {
                let reached = plain_flood(&board, board.next(cell, side), |other| other != cell);
                let joined = Direction::ALL
                    .into_iter()
                    .filter(|&other| reached.contains(&board.next(cell, other)));
                assert_eq!(
                    Vec::from_iter(sides.reachable(cell, side)),
                    Vec::from_iter(joined)
                );
                parted += usize::from((1..board.cell_count() - 1).contains(&reached.len()));
            }
        }
    }
    assert!(parted > 100, "only {parted} sides are cut off");
}

struct RoundTrip<'a>(&'a Packing, Position);

impl KeyTask for RoundTrip<'_> {
    type Output = ();

    fn run<K: Key>(self) {
        let Self(packing, mut position) = self;
        let key: K = packing.pack(&position.boxes, position.player, &mut Vec::new());
        key.for_each_bit(|bit| assert!(bit < packing.key_bits()));
        position.boxes.sort_unstable();
        assert_eq!(packing.unpack(&key), position);
        assert!(
            key == packing.pack(&position.boxes, position.player, &mut Vec::new()),
            "the order of the boxes matters"
        );
    }
}

#[test]
fn positions_come_back_from_their_keys() {
    let mut rng = Rng::with_seed(4);
    let mut lists = 0;
    for (width, boxes) in [(3, 1), (8, 3), (11, 9), (16, 20), (40, 60), (70, 250)] {
        let board = Board::new(&random_floor(&mut rng, width, width, boxes));
        for allow_list in [false, true] {
            let packing = Packing::new(&board, board.cells().collect(), allow_list);
            lists += usize::from(packing.bit_of(0).is_none());
            for _ in 0..20 {
                let position = random_position(&mut rng, &board, board.goals.len());
                with_key(packing.key_bits(), RoundTrip(&packing, position));
            }
        }
    }
    assert!(lists >= 5, "only {lists} lists");
}

#[test]
fn every_walk_between_pushes_is_a_shortest_one() {
    let mut longest = 0;
    for sample in samples() {
        let level = &sample.level;
        let Some(solution) = Trial::default().run(level).solution else {
            continue;
        };
        let mut state = brute::State {
            boxes: level.boxes().to_vec(),
            player: level.player(),
        };
        let (mut player, mut walked) = (state.player, 0);
        for direction in solution.directions() {
            if let Some(push) =
                brute::box_step(level, brute::Play::Pushes, &state.boxes, player, direction)
            {
                assert_eq!(
                    walked,
                    brute::walks(level, &state.boxes, state.player)[&player],
                    "{}",
                    sample.drawing()
                );
                longest = longest.max(walked);
                (state, walked) = (push.after, 0);
            } else {
                walked += 1;
            }
            player = level.neighbour(player, direction).unwrap();
        }
        assert_eq!(walked, 0, "a solution ends with a push");
    }
    assert!(longest >= 10);
}

#[test]
fn a_push_that_cannot_be_made_has_no_route() {
    let board = Arc::new(Board::new(&Level::from_rows(&["#@ $ $..#"]).unwrap()));
    let push = |from, direction| Push { from, direction };
    let first = push(2, Direction::Right);
    assert_eq!(board.route(&[first]), Some(vec![Direction::Right; 2]));
    for pushes in [
        &[push(2, Direction::Left)][..],
        &[push(2, Direction::Up)],
        &[push(4, Direction::Right)],
        &[first, push(3, Direction::Right)],
        &[first, push(1, Direction::Left)],
    ] {
        assert_eq!(board.route(pushes), None, "{pushes:?}");
    }
}

fn floods_agree<const N: usize>(rng: &mut Rng) {
    let stride = rng.u32(3..=32);
    let rows = (0..65 / stride).map(|row| ((1 << (stride - 1)) - 1) << (row * stride));
    let floor = Bits([rows.fold(0, |floor, row: u64| floor | row); N]);
    let free = floor
        & Bits(std::array::from_fn(|_| {
            rng.u64(..) | rng.u64(..) & rng.u64(..)
        }));
    for spot in free.ones().step_by(7) {
        let seed = Bits::from_iter([spot]);
        assert_eq!(
            Instructions::fastest().flood(seed, free, stride),
            seed.flood(free, stride)
        );
    }
    if !free.is_empty() {
        assert_eq!(free.lowest_alone(), Bits::from_iter([free.lowest()]));
    }
}

#[test]
fn the_fastest_flood_fill_agrees_with_its_portable_twin() {
    let mut rng = Rng::with_seed(9);
    for _ in 0..200 {
        for agree in [
            floods_agree::<2>,
            floods_agree::<3>,
            floods_agree::<4>,
            floods_agree::<6>,
            floods_agree::<8>,
        ] {
            agree(&mut rng);
        }
    }
}
