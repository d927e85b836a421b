//! SVG plots of plain numbers, for any page.
//!
//! A plot has no background, and its colours show on white and on black. Marks tell lines apart
//! where colour cannot. However many points it is given, it draws a bounded number.

mod axis;
mod bars;
mod canvas;
mod lines;
mod scatter;

pub use bars::{Coverage, coverage};
pub use canvas::{Drawn, MAX_LINES, PlotError};
pub use lines::{bounds, layers, proved_by_time};
pub use scatter::scatter;
