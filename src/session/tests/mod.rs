//! What can be tested only from inside a session.

mod dispatch;
mod freeing;
