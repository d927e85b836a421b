//! Sokoban one step at a time, with no pruning. It uses only `level`, so it can judge the search.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, VecDeque};

use rustc_hash::FxHashSet;

use crate::level::{Direction, Level, Solution, Square};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Play {
    /// From the start.
    Pushes,
    /// From the solved position, with the player anywhere.
    Pulls,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct State {
    /// In reading order.
    pub boxes: Vec<Square>,
    pub player: Square,
}

/// The states that differ only by a walk.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Region {
    pub boxes: Vec<Square>,
    pub squares: BTreeSet<Square>,
}

/// A step that moves a box from `from` to `to`.
pub struct BoxStep {
    pub from: Square,
    pub to: Square,
    pub direction: Direction,
    pub after: State,
}

fn free_neighbour(level: &Level, boxes: &[Square], from: Square, way: Direction) -> Option<Square> {
    level
        .neighbour(from, way)
        .filter(|next| !boxes.contains(next))
}

/// The length of the shortest walk to each square that the player reaches.
pub fn walks(level: &Level, boxes: &[Square], player: Square) -> BTreeMap<Square, u64> {
    let mut lengths = BTreeMap::from([(player, 0)]);
    let mut queue = VecDeque::from([(player, 0)]);
    while let Some((square, length)) = queue.pop_front() {
        for direction in Direction::ALL {
            if let Some(next) = free_neighbour(level, boxes, square, direction) {
                lengths.entry(next).or_insert_with(|| {
                    queue.push_back((next, length + 1));
                    length + 1
                });
            }
        }
    }
    lengths
}

/// The player's step in `direction`, if it pushes or pulls a box.
pub fn box_step(
    level: &Level,
    play: Play,
    boxes: &[Square],
    player: Square,
    direction: Direction,
) -> Option<BoxStep> {
    let box_at = |way| {
        level
            .neighbour(player, way)
            .filter(|next| boxes.contains(next))
    };
    let free_after = |square| free_neighbour(level, boxes, square, direction);
    let (from, to, player) = match play {
        Play::Pushes => {
            let from = box_at(direction)?;
            (from, free_after(from)?, from)
        }
        Play::Pulls => (box_at(direction.opposite())?, player, free_after(player)?),
    };
    let mut boxes: Vec<_> = boxes
        .iter()
        .map(|&square| if square == from { to } else { square })
        .collect();
    boxes.sort();
    Some(BoxStep {
        from,
        to,
        direction,
        after: State { boxes, player },
    })
}

impl Region {
    pub fn around(level: &Level, state: &State) -> Self {
        Self {
            boxes: state.boxes.clone(),
            squares: walks(level, &state.boxes, state.player)
                .into_keys()
                .collect(),
        }
    }

    pub fn box_steps(&self, level: &Level, play: Play) -> Vec<BoxStep> {
        let from = |&player| {
            Direction::ALL.map(|direction| box_step(level, play, &self.boxes, player, direction))
        };
        self.squares.iter().flat_map(from).flatten().collect()
    }
}

fn first_states(level: &Level, play: Play) -> Vec<State> {
    let state = |boxes: &[Square], player| State {
        boxes: boxes.to_vec(),
        player,
    };
    match play {
        Play::Pushes => vec![state(level.boxes(), level.player())],
        Play::Pulls => level
            .floor()
            .iter()
            .filter(|square| !level.goals().contains(square))
            .map(|&player| state(level.goals(), player))
            .collect(),
    }
}

/// The regions that are first reached after 0, 1, 2... pushes or pulls, until there are none.
pub fn layers(level: &Level, play: Play) -> impl Iterator<Item = Vec<Region>> {
    let mut visited: BTreeMap<Vec<Square>, BTreeSet<Square>> = BTreeMap::new();
    let mut arrivals = first_states(level, play);
    std::iter::from_fn(move || {
        let mut layer = Vec::new();
        for state in std::mem::take(&mut arrivals) {
            let visited = visited.entry(state.boxes.clone()).or_default();
            if !visited.contains(&state.player) {
                let region = Region::around(level, &state);
                visited.extend(&region.squares);
                arrivals.extend(
                    region
                        .box_steps(level, play)
                        .into_iter()
                        .map(|step| step.after),
                );
                layer.push(region);
            }
        }
        (!layer.is_empty()).then_some(layer)
    })
}

/// `None` if the level has no solution. Numbers are ignored.
pub fn fewest_pushes(level: &Level) -> Option<u64> {
    layers(level, Play::Pushes)
        .position(|layer| layer.iter().any(|region| region.boxes == level.goals()))
        .map(|depth| depth as u64)
}

/// What a solution can have the fewest of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Count {
    Pushes,
    Moves,
    BoxChanges,
}

impl Count {
    pub fn of(self, solution: &Solution) -> u64 {
        match self {
            Self::Pushes => solution.metrics().pushes,
            Self::Moves => solution.metrics().moves,
            Self::BoxChanges => solution.metrics().box_changes,
        }
    }
}

/// All that the rest of a game and its counts depend on.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Game {
    /// With their numbers, in reading order.
    boxes: Vec<(Square, u64)>,
    player: Square,
    /// Where the box that was pushed last is.
    last_box: Option<Square>,
}

impl Game {
    fn after(&self, level: &Level, direction: Direction) -> Option<Self> {
        let box_on = |square| self.boxes.iter().position(|&(other, _)| other == square);
        let player = level.neighbour(self.player, direction)?;
        let mut next = Self {
            player,
            ..self.clone()
        };
        if let Some(index) = box_on(player) {
            let to = level
                .neighbour(player, direction)
                .filter(|&to| box_on(to).is_none())?;
            next.boxes[index].0 = to;
            next.boxes.sort();
            next.last_box = Some(to);
        }
        Some(next)
    }
}

/// The least counts of any solution, compared in `order`, by Dijkstra's algorithm over single
/// steps. `None` if there is no solution or, with `must_push`, none that pushes.
pub fn cheapest(level: &Level, must_push: bool, order: [Count; 3]) -> Option<[u64; 3]> {
    let numbered = |squares: &[Square], number: fn(&Level, usize) -> u64| -> Vec<_> {
        let numbers = (0..).map(|index| number(level, index));
        squares.iter().copied().zip(numbers).collect()
    };
    let goals = numbered(level.goals(), Level::goal_number);
    let start = Game {
        boxes: numbered(level.boxes(), Level::box_number),
        player: level.player(),
        last_box: None,
    };
    let mut open = BinaryHeap::from([Reverse(([0; 3], start))]);
    let mut done = FxHashSet::default();
    while let Some(Reverse((counts, game))) = open.pop() {
        if game.boxes == goals && (game.last_box.is_some() || !must_push) {
            return Some(counts);
        }
        if !done.insert(game.clone()) {
            continue;
        }
        let steps = Direction::ALL.map(|direction| game.after(level, direction));
        for next in steps
            .into_iter()
            .flatten()
            .filter(|next| !done.contains(next))
        {
            let pushes = next.boxes != game.boxes;
            let added = order.map(|count| match count {
                Count::Pushes => pushes,
                Count::Moves => true,
                Count::BoxChanges => pushes && game.last_box != Some(next.player),
            });
            let counts = std::array::from_fn(|index| counts[index] + u64::from(added[index]));
            open.push(Reverse((counts, next)));
        }
    }
    None
}
