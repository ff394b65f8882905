//! Nash equilibria of two-player tables, exactly.
//!
//! Nothing here knows of the language, or of games of more players.

mod branching;
mod cliques;
mod commitment;
mod enumeration;
mod equilibria;
mod evolution;
mod exact_face;
mod face;
mod float_face;
mod lemke_howson;
mod perfection;
mod polytope;
mod properness;
mod selection;
mod symmetric;
mod thin;
mod value;

pub use cliques::{Clique, CornerIndex, MAX_CONVEX_SETS, maximal_cliques};
pub use commitment::commit;
pub use enumeration::{MAX_EQUILIBRIA, Scope, all_equilibria, equilibria_within};
pub use equilibria::in_hull;
pub use evolution::is_evolutionarily_stable;
pub use lemke_howson::one_equilibrium;
pub use perfection::perfect_among;
pub(crate) use properness::{Product, Properness};
pub use selection::{MAX_MILP_CELLS, Optimality, best_by_milp};
pub use symmetric::one_within;
pub use value::value;

use selten_game::Table;
use selten_math::{Error, Result};

fn require_two_players(table: &Table) -> Result<()> {
    if table.players().len() == 2 {
        Ok(())
    } else {
        Err(Error::Invalid(
            "this method needs a game of two players".into(),
        ))
    }
}
