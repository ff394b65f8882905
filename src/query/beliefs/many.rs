//! `equilibria`, `spe` and `bne` of trees in which three or more players move.

use super::answer::Answer;
use super::{recalled_tree, request};
use crate::diagnostic::SourceResult;
use crate::query::tree::asked::Asked;

use crate::runtime::call::Call;
use crate::runtime::value::Record;
use selten_solve::beliefs::{Listing, nash, one};

use selten_verify::tree::Concept;

pub fn run(call: &Call) -> SourceResult<Record> {
    let request = request(call)?;
    let tree = recalled_tree(call)?;
    let control = call.control();
    let asked = Asked::new(call);
    let splits = asked.concept == Concept::SubgamePerfect && tree.subgame_roots().len() > 1;
    let (mut listing, method) = if request.one && !request.symmetric {
        (Listing::isolated(vec![one(&tree, control)?]), "agent_logit")
    } else if request.symmetric && !splits {
        (nash::symmetric_equilibria(&tree, control)?, "supports")
    } else if splits {
        let mut listing =
            nash::perfect_equilibria(&tree, request.outcomes && !request.symmetric, control)?;
        if request.symmetric {
            nash::keep_symmetric(&mut listing, &nash::twin_moves(&tree, control)?);
        }
        (listing, "subgames")
    } else {
        (nash::nash_equilibria(&tree, control)?, "supports")
    };
    listing
        .equilibria
        .iter_mut()
        .for_each(|one| one.beliefs.clear());
    listing.narrow(&tree, request);
    Answer::new(call, request, Some(asked.concept), (listing, None))?.record(
        call,
        asked.noun(),
        method,
    )
}
