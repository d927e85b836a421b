//! Changes to a level that do not matter, made without any code of the normal form.

use std::collections::BTreeMap;

use fastrand::Rng;

use crate::level::{Direction, Level, Square};
use crate::testing::brute;

type Place = (isize, isize);

/// The numbers of a square's box and goal.
type Pieces = [Option<u64>; 2];

#[derive(Clone)]
pub struct Disguise {
    floor: BTreeMap<Place, Pieces>,
    player: Place,
}

fn place(square: Square) -> Place {
    (square.x as isize, square.y as isize)
}

fn step((x, y): Place, direction: Direction) -> Place {
    let (dx, dy) = direction.delta();
    (x + dx, y + dy)
}

impl Disguise {
    pub fn of(level: &Level) -> Self {
        let pieces = |square| {
            let index = |squares: &[Square]| squares.binary_search(square).ok();
            [
                index(level.boxes()).map(|index| level.box_number(index)),
                index(level.goals()).map(|index| level.goal_number(index)),
            ]
        };
        let floor = level.floor().iter();
        Self {
            floor: floor.map(|at| (place(*at), pieces(at))).collect(),
            player: place(level.player()),
        }
    }

    /// With the player elsewhere in its region, dead ends, decoration and a turn.
    pub fn random(rng: &mut Rng, level: &Level) -> Level {
        let mut disguise = Self::of(level);
        let region = brute::walks(level, level.boxes(), level.player());
        disguise.player = place(rng.choice(region.into_keys()).unwrap());
        for _ in 0..rng.usize(..6) {
            disguise.dig(rng);
        }
        disguise.decorate();
        disguise.turned(rng.usize(..8)).draw()
    }

    /// One of the eight turns, by its number.
    pub fn turned(&self, turn: usize) -> Self {
        let moved = |(x, y): Place| {
            let mirrored = if turn < 4 { (x, y) } else { (-x, y) };
            (0..turn % 4).fold(mirrored, |(x, y), _| (-y, x))
        };
        let floor = self.floor.iter();
        Self {
            floor: floor.map(|(&at, &pieces)| (moved(at), pieces)).collect(),
            player: moved(self.player),
        }
    }

    /// Whether a wall could become floor with only one way out.
    fn can_dig(&self, at: Place) -> bool {
        let is_floor = |&&way: &&Direction| self.floor.contains_key(&step(at, way));
        !self.floor.contains_key(&at) && Direction::ALL.iter().filter(is_floor).count() == 1
    }

    /// Adds a winding dead end, which the player may walk into.
    fn dig(&mut self, rng: &mut Rng) {
        let mut at = *rng.choice(self.floor.keys()).unwrap();
        if rng.bool() {
            at = self.player;
        }
        for _ in 0..6 {
            let next = step(at, Direction::ALL[rng.usize(..4)]);
            if self.can_dig(next) {
                self.floor.insert(next, [None; 2]);
                if self.player == at && rng.bool() {
                    self.player = next;
                }
                at = next;
            }
        }
    }

    /// Puts a box on a goal in a new nook.
    pub fn add_box_in_nook(&mut self, rng: &mut Rng) {
        let around = |&at| Direction::ALL.map(|way| step(at, way));
        let walls = self.floor.keys().flat_map(around);
        let nooks: Vec<_> = walls.filter(|&at| self.can_dig(at)).collect();
        let nook = rng.choice(nooks).unwrap();
        self.floor.insert(nook, [Some(rng.u64(..3)); 2]);
    }

    /// Puts the player in a new dead end, from which it pushes a box to where the box is now.
    /// Says whether there was room.
    pub fn add_forced_push(&mut self) -> bool {
        for way in Direction::ALL {
            let (ahead, behind) = (step(self.player, way), step(self.player, way.opposite()));
            let has_box = self.floor.get(&ahead).is_some_and(|at| at[0].is_some());
            if has_box && self.can_dig(behind) {
                let number = self.floor.get_mut(&ahead).unwrap()[0].take();
                self.floor.get_mut(&self.player).unwrap()[0] = number;
                self.floor.insert(behind, [None; 2]);
                self.player = behind;
                return true;
            }
        }
        false
    }

    /// Adds a room at the top left, behind a box on a goal in a bend.
    pub fn add_shut_room(&mut self) {
        let &(x, y) = self.floor.keys().next().unwrap();
        self.floor.insert((x - 1, y), [Some(0); 2]);
        for (dx, dy) in [(1, 1), (1, 2), (2, 1), (2, 2)] {
            self.floor.insert((x - dx, y - dy), [None; 2]);
        }
    }

    /// Adds a closed room with a box on a goal.
    fn decorate(&mut self) {
        let &(x, y) = self.floor.keys().next().unwrap();
        self.floor.insert((x - 2, y), [Some(0); 2]);
        self.floor.insert((x - 3, y), [None; 2]);
    }

    pub fn draw(&self) -> Level {
        let span = |axis: fn(&Place) -> isize| {
            let all = || self.floor.keys().map(axis);
            all().min().unwrap() - 1..=all().max().unwrap() + 1
        };
        let (mut rows, mut boxes, mut goals) = (Vec::new(), Vec::new(), Vec::new());
        for y in span(|at| at.1) {
            let tile = |x| {
                let Some(&[box_number, goal_number]) = self.floor.get(&(x, y)) else {
                    return '#';
                };
                boxes.extend(box_number);
                goals.extend(goal_number);
                let tiles = match box_number {
                    Some(_) => ['$', '*'],
                    None if (x, y) == self.player => ['@', '+'],
                    None => [' ', '.'],
                };
                tiles[usize::from(goal_number.is_some())]
            };
            rows.push(span(|at| at.0).map(tile).collect::<String>());
        }
        let level = Level::from_rows(&rows).unwrap();
        level.with_numbers(&boxes, &goals).unwrap()
    }
}
