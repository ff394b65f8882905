//! `equilibria`, `spe` and `bne` of trees whose equilibria may be irrational or curved.

use super::answer::Answer;
use super::request;
use crate::diagnostic::SourceResult;
use crate::query::tree::asked::Asked;
use crate::query::tree::profiles::tree_of;
use crate::runtime::call::Call;
use crate::runtime::value::Record;
use selten_solve::beliefs::nash;
use selten_verify::tree::Concept;

pub fn run(call: &Call) -> SourceResult<Record> {
    let request = request(call);
    let tree = tree_of(&call.cx, call.game()?)?;
    let asked = Asked::new(call);
    let by_subgames = asked.concept == Concept::SubgamePerfect && tree.subgame_roots().len() > 1;
    let set = nash::equilibria(&tree, request, by_subgames, call.control())?;
    let method = if request.one && !request.symmetric && !request.undominated {
        "agent_logit"
    } else if by_subgames {
        "subgames"
    } else {
        "supports"
    };
    Answer::new(call, request, Some(asked.concept), (set, None))?.record(call, asked.noun(), method)
}
