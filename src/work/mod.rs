//! What every long computation needs: threads to share it, and limits that end it.

mod limits;
mod threads;

pub use limits::Limits;
pub use threads::ThreadPool;
