//! What the queries of all kinds of game share: their records, their results, and the wording of both.

pub mod best_response;
pub mod conditions;
pub mod expected;
pub mod index;
pub mod info;
pub mod listing;
pub mod mixtures;
pub mod needs;
pub mod phrase;
pub mod profile;
pub mod reasons;
pub mod records;
pub mod show;
pub mod sure_play;
pub mod verdict;
