//! What the settings ask of the search, in the search's own terms.

use std::sync::Arc;

use crate::board::{Board, Instructions};
use crate::config::{BestBy, Config, Cpu, Expansion, Objective, SearchOrder};
use crate::level::Level;
use crate::pruning::Rules;
use crate::search::{Kernel, Metric, Preference, Puzzle, Ranking, Space};

impl Config {
    /// The default search, on as much of the machine as this one.
    pub(crate) fn defaults_on_same_machine(&self) -> Self {
        Self {
            threads: self.threads,
            memory: self.memory,
            disk: self.disk,
            scratch: self.scratch.clone(),
            cpu: self.cpu,
            ..Self::default()
        }
    }

    pub(crate) fn counted(&self) -> Metric {
        match self.objective {
            Objective::Pushes | Objective::Any => Metric::Pushes,
            Objective::Moves => Metric::Moves,
        }
    }

    fn edges(&self) -> Metric {
        match self.expansion {
            Expansion::Auto => self.counted(),
            Expansion::Pushes => Metric::Pushes,
            Expansion::Steps => Metric::Moves,
        }
    }

    /// False for layers of single steps under the pushes objective: their depth bounds the moves.
    pub(crate) fn bounds_objective(&self) -> bool {
        self.order != SearchOrder::Layered || self.edges() == self.counted()
    }

    pub(crate) fn puzzle(&self, level: &Level) -> Puzzle {
        Puzzle {
            metric: self.edges(),
            must_push: self.start_with_end_position && level.is_solved(),
        }
    }

    pub(crate) fn rules(&self) -> Rules {
        Rules {
            dead_squares: self.dead_squares,
            freeze: self.freeze,
            pi_corrals: self.pi_corrals,
            symmetry: self.symmetry && self.preference().is_none(),
        }
    }

    /// Heuristics and finders need a start that is no goal, and a prover that counts what they do.
    pub(crate) fn has_schedule(&self, level: &Level) -> bool {
        let puzzle = self.puzzle(level);
        self.rounds && self.ranking().is_none() && self.bounds_objective() && !puzzle.must_push
    }

    /// A glance keeps no layers to choose from, and is a plain search from both ends.
    pub(crate) fn glances(&self, level: &Level) -> bool {
        let is_plain = self.only_side().is_none() && self.round_bound.is_none();
        self.glance && is_plain && self.has_schedule(level) && self.preference().is_none()
    }

    /// Whether the prover may keep only some of the optimal solutions.
    pub(crate) fn reorders(&self) -> bool {
        self.pi_corrals && self.preference().is_none()
    }

    /// The keys of the rules that a round applies.
    pub(crate) fn round_rules(&self) -> Vec<String> {
        let rules = [
            ("parity", self.parity),
            ("matching", self.matching),
            ("frozen-walls", self.matching && self.frozen_walls),
            ("penalties", self.penalties),
            ("corral-deadlocks", self.corral_deadlocks),
            (
                "corral-penalties",
                self.corral_deadlocks && self.corral_penalties,
            ),
            ("pi-corrals", self.reorders()),
            ("symmetry", self.rules().symmetry),
        ];
        let used = rules.into_iter().filter(|&(_, is_on)| is_on);
        used.map(|(key, _)| key.into()).collect()
    }

    pub(crate) fn board(&self, level: &Level) -> Board {
        let mut board = Board::new(level);
        if self.cpu == Cpu::Portable {
            board.instructions = Instructions::PORTABLE;
        }
        board
    }

    /// That of the prover.
    pub(crate) fn space(&self, level: &Level) -> Arc<Space> {
        let board = Arc::new(self.board(level));
        Space::new(board, self.puzzle(level), self.rules(), self.kernel())
    }

    pub(crate) fn kernel(&self) -> Kernel {
        match self.cpu {
            Cpu::Auto => Kernel::Fastest,
            Cpu::Portable => Kernel::Portable,
        }
    }

    /// `None` for the layered prover.
    pub(crate) fn ranking(&self) -> Option<Ranking> {
        match self.order {
            SearchOrder::Layered => None,
            SearchOrder::AStar => Some(Ranking::AStar),
            SearchOrder::Greedy => Some(Ranking::Greedy),
        }
    }

    /// What choose-best minimises, if it runs.
    pub(crate) fn preference(&self) -> Option<Preference> {
        let preference = match self.best_by {
            BestBy::Moves if self.optimize_moves => Preference::MovesThenBoxChanges,
            BestBy::Moves => Preference::Moves,
            BestBy::BoxChanges => Preference::BoxChangesThenMoves,
        };
        match self.objective {
            _ if !self.choose_best => None,
            Objective::Pushes => Some(preference),
            Objective::Moves => self.ranking().is_none().then_some(Preference::Pushes),
            Objective::Any => None,
        }
    }

    /// Whether the first solution ends the search, however long it is.
    pub(crate) fn takes_any_solution(&self) -> bool {
        self.objective == Objective::Any && self.at_most.is_none()
    }

    /// Whether a solution of this length ends the search without a proof.
    pub(crate) fn is_content_with(&self, length: u64) -> bool {
        match self.at_most {
            Some(most) => length <= most && self.preference().is_none(),
            None => self.objective == Objective::Any,
        }
    }

    /// What an optimal solution has the fewest of, in words.
    pub(crate) fn aim(&self) -> &'static str {
        match self.preference() {
            None => self.objective.unit(),
            Some(Preference::Pushes) => "moves, then pushes",
            Some(Preference::Moves) => "pushes, then moves",
            Some(Preference::MovesThenBoxChanges) => "pushes, then moves, then box changes",
            Some(Preference::BoxChangesThenMoves) => "pushes, then box changes, then moves",
        }
    }

    /// Where moves are what counts, the final pass only breaks ties.
    pub(crate) fn polishing_order(&self) -> Preference {
        match (self.objective, self.preference()) {
            (Objective::Pushes | Objective::Any, None | Some(Preference::BoxChangesThenMoves)) => {
                Preference::BoxChangesThenMoves
            }
            _ => Preference::MovesThenBoxChanges,
        }
    }
}
