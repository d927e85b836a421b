//! Seeded random levels, small enough for the brute force, and the project's own levels.

use std::sync::LazyLock;

use fastrand::Rng;

use super::brute::{self, Play};
use crate::level::{Direction, Level, Solution, Square};

pub struct Sample {
    pub level: Level,
    /// By brute force; `None` if there is no solution.
    pub fewest_pushes: Option<u64>,
}

impl Sample {
    pub fn new(level: Level) -> Self {
        Self {
            fewest_pushes: brute::fewest_pushes(&level),
            level,
        }
    }

    /// For the message of an assertion.
    pub fn drawing(&self) -> String {
        format!("\n{}", self.level.rows().join("\n"))
    }
}

/// Small rooms, solvable and not.
pub fn rooms() -> &'static [Sample] {
    static ROOMS: LazyLock<Vec<Sample>> = LazyLock::new(|| {
        let mut rng = Rng::with_seed(1);
        (0..120)
            .map(|_| Sample::new(random_room(&mut rng)))
            .collect()
    });
    &ROOMS
}

/// Rooms padded to every size of bitboard, upright and transposed, and to sizes that fit none.
pub fn padded_rooms() -> &'static [Sample] {
    static PADDED: LazyLock<Vec<Sample>> = LazyLock::new(|| {
        let mut rng = Rng::with_seed(2);
        let mut samples = Vec::new();
        for padding in PADDINGS {
            for _ in 0..3 {
                samples.push(Sample::new(padding.around(&random_room(&mut rng))));
            }
        }
        samples
    });
    &PADDED
}

pub fn samples() -> impl Iterator<Item = &'static Sample> {
    rooms().iter().chain(padded_rooms())
}

/// A level of `levels/starter.xsb` or `levels/showcase.xsb`.
pub fn shipped(title: &str) -> Level {
    let files = [
        include_str!("../../levels/starter.xsb"),
        include_str!("../../levels/showcase.xsb"),
    ];
    let rows: Vec<_> = files
        .iter()
        .flat_map(|text| text.lines())
        .skip_while(|line| line.strip_prefix("; ") != Some(title))
        .skip(2)
        .take_while(|line| line.contains('#'))
        .collect();
    Level::from_rows(&rows).expect("the title is that of a level")
}

/// Boxes pulled as far from their goals as they go. Some rooms then have a box or the player
/// put elsewhere, which often makes them unsolvable without being plainly so.
pub fn random_room(rng: &mut Rng) -> Level {
    let min_depth = rng.usize(5..=12);
    loop {
        let (width, height, boxes) = (rng.usize(4..=6), rng.usize(4..=5), rng.usize(2..=4));
        let solved = random_floor(rng, width, height, boxes);
        let layers: Vec<_> = brute::layers(&solved, Play::Pulls).take(30).collect();
        if layers.len() <= min_depth {
            continue;
        }
        let farthest = rng.choice(&layers[layers.len() - 1]).unwrap();
        let mut sketch = Sketch {
            boxes: farthest.boxes.clone(),
            player: *rng.choice(&farthest.squares).unwrap(),
            ..Sketch::of(&solved)
        };
        let elsewhere = *rng.choice(solved.floor()).unwrap();
        if elsewhere != sketch.player && !sketch.boxes.contains(&elsewhere) {
            match rng.u8(..5) {
                0 | 1 => sketch.boxes[0] = elsewhere,
                2 => sketch.player = elsewhere,
                _ => {}
            }
        }
        return sketch.draw().expect("all lies on the floor");
    }
}

/// A solved level of at most this size, a fifth of it wall, with up to this many boxes.
pub fn random_floor(rng: &mut Rng, width: usize, height: usize, boxes: usize) -> Level {
    loop {
        let mut floor: Vec<_> = rectangle(width, height).collect();
        rng.shuffle(&mut floor);
        floor.truncate(floor.len() * 4 / 5);
        let sketch = Sketch {
            boxes: floor[..boxes].to_vec(),
            goals: floor[..boxes].to_vec(),
            player: floor[boxes],
            floor,
        };
        if let Some(level) = sketch
            .draw()
            .filter(|level| 2 * level.floor().len() > sketch.floor.len())
        {
            return level;
        }
    }
}

/// Random numbers for the level's pieces, which may repeat or be left out but are not all alike.
/// The level must have two boxes or more, and no decoration.
pub fn randomly_numbered(rng: &mut Rng, level: &Level) -> Level {
    loop {
        let boxes: Vec<_> = level.boxes().iter().map(|_| rng.u64(0..=3)).collect();
        let mut goals = boxes.clone();
        rng.shuffle(&mut goals);
        match level.with_numbers(&boxes, &goals) {
            Ok(numbered) if numbered.is_numbered() => return numbered,
            numbered => assert!(numbered.is_ok(), "{numbered:?}"),
        }
    }
}

/// A level and a solution that wanders: random steps and pulls from a solved position, played back.
pub fn wandering(rng: &mut Rng, solved: &Level, steps: usize, numbered: bool) -> (Level, Solution) {
    let mut sketch = Sketch::of(solved);
    let mut way_back = Vec::new();
    for _ in 0..steps {
        let direction = Direction::ALL[rng.usize(..4)];
        let ahead = solved.neighbour(sketch.player, direction);
        let Some(ahead) = ahead.filter(|ahead| !sketch.boxes.contains(ahead)) else {
            continue;
        };
        let behind = solved.neighbour(sketch.player, direction.opposite());
        if let Some(pulled) = sketch
            .boxes
            .iter_mut()
            .find(|square| Some(**square) == behind)
        {
            *pulled = if rng.u8(..4) > 0 {
                sketch.player
            } else {
                *pulled
            };
        }
        sketch.player = ahead;
        way_back.push(direction.opposite());
    }
    let mut level = sketch.draw().expect("all lies on the floor");
    if numbered {
        let goal_order: Vec<_> = sketch.goals.iter().map(|_| rng.u64(0..=2)).collect();
        let mut boxes: Vec<_> = sketch.boxes.iter().zip(&goal_order).collect();
        boxes.sort();
        let box_order: Vec<_> = boxes.into_iter().map(|(_, &number)| number).collect();
        level = level.with_numbers(&box_order, &goal_order).unwrap();
    }
    let solution = level.replay(way_back.into_iter().rev()).unwrap();
    (level, solution)
}

fn rectangle(width: usize, height: usize) -> impl Iterator<Item = Square> {
    (0..height).flat_map(move |y| (0..width).map(move |x| Square { x, y }))
}

/// Floor that stretches a room to a size. A bend keeps the boxes out of it, so the search stays small.
#[derive(Clone, Copy)]
pub struct Padding {
    pub width: usize,
    pub height: usize,
    /// Whether the space above the room is floor, which makes keys long without dead squares.
    pub hall: bool,
}

const fn corridor(width: usize, height: usize) -> Padding {
    Padding {
        width,
        height,
        hall: false,
    }
}

const fn hall(width: usize, height: usize) -> Padding {
    Padding {
        width,
        height,
        hall: true,
    }
}

const PADDINGS: [Padding; 14] = [
    corridor(7, 8),
    corridor(12, 10),
    hall(12, 15),
    corridor(15, 16),
    hall(15, 16),
    corridor(20, 18),
    corridor(62, 8),
    hall(20, 24),
    corridor(8, 14),
    corridor(10, 31),
    corridor(8, 62),
    corridor(70, 9),
    corridor(100, 100),
    hall(24, 24),
];

impl Padding {
    /// The room goes in the bottom right corner, where a bitboard's words end.
    pub fn around(self, room: &Level) -> Level {
        let right = room.floor().iter().map(|square| square.x).max().unwrap();
        let bottom = room.floor().last().unwrap().y;
        let moved = |square: &Square| Square {
            x: square.x + self.width - 1 - right,
            y: square.y + self.height - 1 - bottom,
        };
        let all_moved = |squares: &[Square]| squares.iter().map(moved).collect::<Vec<_>>();
        let mut floor = all_moved(room.floor());
        let door = floor[0];
        let bend = door.y - 2;
        floor.push(Square {
            y: door.y - 1,
            ..door
        });
        floor.extend((0..=door.x).map(|x| Square { x, y: bend }));
        floor.extend(rectangle(1, bend));
        if self.hall {
            floor.extend(rectangle(self.width, bend - 1));
        }
        let sketch = Sketch {
            floor,
            boxes: all_moved(room.boxes()),
            goals: all_moved(room.goals()),
            player: moved(&room.player()),
        };
        sketch.draw().expect("the room is still whole")
    }
}

pub struct Sketch {
    pub floor: Vec<Square>,
    pub boxes: Vec<Square>,
    pub goals: Vec<Square>,
    pub player: Square,
}

impl Sketch {
    pub fn of(level: &Level) -> Self {
        Self {
            floor: level.floor().to_vec(),
            boxes: level.boxes().to_vec(),
            goals: level.goals().to_vec(),
            player: level.player(),
        }
    }

    /// Puts a wall around the floor. `None` if the player's area holds no box.
    pub fn draw(&self) -> Option<Level> {
        let width = self.floor.iter().map(|square| square.x).max()? + 3;
        let height = self.floor.iter().map(|square| square.y).max()? + 3;
        let mut rows = vec![vec!['#'; width]; height];
        for square in &self.floor {
            let [plain, on_goal] = if self.boxes.contains(square) {
                ['$', '*']
            } else if *square == self.player {
                ['@', '+']
            } else {
                [' ', '.']
            };
            rows[square.y + 1][square.x + 1] = if self.goals.contains(square) {
                on_goal
            } else {
                plain
            };
        }
        let rows: Vec<String> = rows.into_iter().map(String::from_iter).collect();
        Level::from_rows(&rows).ok()
    }
}
