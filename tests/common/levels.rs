//! Levels with each kind of result, and large ones that are drawn by code.

pub const EASY: &str = "; Easy\n######\n#@$ .#\n######\n\n";
pub const SOLVED: &str = "; Solved\n####\n#@*#\n####\n\n";
pub const UNSOLVABLE: &str = "; Unsolvable\n######\n#$@ .#\n######\n\n";
pub const INVALID: &str = "; Invalid\n######\n#@$$.#\n######\n\n";
/// Eight levels that take no time.
pub const STARTER: &str = concat!(include_str!("../../levels/starter.xsb"), "\n");
/// Takes the plain search about a million expansions.
pub const SHOWCASE: &str = concat!(include_str!("../../levels/showcase.xsb"), "\n");
pub const SHOWCASE_PUSHES: u64 = 119;
/// Three levels that are beyond the plain search, though not the default one.
pub const DEEP: &str = concat!(include_str!("../../levels/deep.xsb"), "\n");
/// Far beyond the plain search. A test of the default one gives it a work limit, or [`NO_END`].
pub const HARD: &str = concat!(include_str!("../fixtures/roundhouse.xsb"), "\n");
/// Keeps the default search of [`HARD`] from ending, however good its bounds become: after its
/// proof it would have to visit every optimal path.
pub const NO_END: &str = "--choose-best";

/// Column and row.
pub type Place = (usize, usize);

pub struct Drawing(Vec<Vec<char>>);

impl Drawing {
    /// A square of floor inside walls, `size` across with them.
    pub fn room(size: usize) -> Self {
        let mut drawing = Self(vec![vec!['#'; size]; size]);
        drawing.clear((1, 1), (size - 2, size - 2));
        drawing
    }

    /// A maze without loops, and its longest way from the top left corner, by the middles of its
    /// junctions. The corridors are three squares wide, so that a box can turn.
    pub fn maze(junctions: usize, seed: u64) -> (Self, Vec<Place>) {
        let size = 4 * junctions + 1;
        let mut maze = Self(vec![vec!['#'; size]; size]);
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut way, mut longest) = (vec![(2, 2)], Vec::new());
        while let Some(&(x, y)) = way.last() {
            let around = [(x + 4, y), (x, y + 4), (x.max(6) - 4, y), (x, y.max(6) - 4)];
            let is_new = |&to: &Place| to != (x, y) && to.0.max(to.1) < size && maze.is_wall(to);
            let choices: Vec<_> = around.into_iter().filter(is_new).collect();
            if let Some(to) = random.choice(choices) {
                let corner = (x.min(to.0) - 1, y.min(to.1) - 1);
                maze.clear(corner, (x.max(to.0) + 1, y.max(to.1) + 1));
                way.push(to);
            } else {
                if way.len() > longest.len() {
                    longest.clone_from(&way);
                }
                way.pop();
            }
        }
        (maze, longest)
    }

    pub fn with(mut self, tile: char, places: impl IntoIterator<Item = Place>) -> Self {
        places.into_iter().for_each(|(x, y)| self.0[y][x] = tile);
        self
    }

    pub fn text(&self) -> String {
        let lines = self.0.iter().flat_map(|row| row.iter().chain(&['\n']));
        lines.collect()
    }

    fn is_wall(&self, (x, y): Place) -> bool {
        self.0[y][x] == '#'
    }

    fn clear(&mut self, first: Place, last: Place) {
        for row in &mut self.0[first.1..=last.1] {
            row[first.0..=last.0].fill(' ');
        }
    }
}
