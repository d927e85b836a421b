mod answers;
mod growth;
mod invariance;

use crate::board::Side;

const EVERY_DIRECTION: [Option<Side>; 3] = [None, Some(Side::Forward), Some(Side::Backward)];
