//! `repeated`, and the strategies that are built in.

use crate::diagnostic::SourceResult;
use crate::runtime::catalogue::{Arguments, Builtin, Parameter, Shape};
use crate::runtime::eval::{Context, Game, Kind};
use crate::runtime::rules::repeated::{BuiltIn, ContinuousRepetition, Repetition};
use crate::runtime::value::Value;
use selten_game::repeated::{Horizon, Repeated};

const ACTION: Parameter = Parameter::new("action", Shape::Any);

pub const BUILTINS: &[Builtin] = &[
    Builtin {
        name: "repeated",
        parameters: &[
            Parameter::new("game", Shape::Game),
            Parameter::optional("discount", Shape::Number),
            Parameter::optional("rounds", Shape::Number),
        ],
        returns: Shape::Game,
        help: "A table, or continuous moves made at once, played for some rounds or for ever. Payoffs are sums; with neither argument, long-run averages.",
        example: "(expected of repeated(matrix([[1]]), discount = 9/10) profile=(1, 1)).payoffs == (10, -10)",
        run: repeated,
    },
    Builtin {
        name: "always",
        parameters: &[ACTION],
        returns: Shape::Any,
        help: "The strategy that plays this action, or this distribution, in every round.",
        example: "(expected of repeated(matrix([[1, 2]]), rounds = 3) profile=(1, always(2))).payoffs == (6, -6)",
        run: |_, given| Ok(Value::object(BuiltIn::Always(given[0].clone()))),
    },
    Builtin {
        name: "tit_for_tat",
        parameters: &[ACTION],
        returns: Shape::Any,
        help: "The strategy that opens with this action, and then copies the other's last one.",
        example: "(expected of repeated(matrix([[0, 5], [0, 1]]), rounds = 3) profile=(tit_for_tat(1), 2)).payoffs == (7, -7)",
        run: |_, given| Ok(Value::object(BuiltIn::TitForTat(given[0].clone()))),
    },
    Builtin {
        name: "grim",
        parameters: &[
            ACTION,
            Parameter::new("punishment", Shape::Any),
            Parameter::optional("expect", Shape::Any),
        ],
        returns: Shape::Any,
        help: "The strategy that plays an action while it has done so and the others have played `expect`, which is that action unless given, and then punishes for good.",
        example: "(patience of bimatrix([[3, 0], [5, 1]], [[3, 5], [0, 1]]) profile=(grim(1, 2), grim(1, 2))).spe == 1/2",
        run: |_, given| {
            Ok(Value::object(BuiltIn::Grim {
                first: given[0].clone(),
                punishment: given[1].clone(),
                expect: given.get(2).cloned(),
            }))
        },
    },
];

fn repeated(cx: &Context, given: &Arguments) -> SourceResult<Value> {
    let base = given[0].game()?.clone();
    let rounds = given.get(2).map(Value::count).transpose()?;
    let horizon = Horizon::new(rounds, given.get(1).map(Value::rounded).transpose()?)?;
    let named =
        |(place, name): (usize, &str)| given.get(place).map(|value| format!(", {name} = {value}"));
    let name = format!(
        "repeated({}{})",
        base.name(),
        [(2, "rounds"), (1, "discount")]
            .into_iter()
            .filter_map(named)
            .collect::<String>()
    );
    let game = if base.kind(cx)? == Kind::Continuous {
        Game::derive(name, ContinuousRepetition { base, horizon })
    } else {
        let stage = base.table(cx)?;
        let rules = Repeated { stage, horizon };
        Game::derive(name, Repetition { base, rules })
    };
    // Settling a discount that was rounded marks the game as rounded.
    given
        .get(1)
        .map(|discount| game.to_rational(discount))
        .transpose()?;
    Ok(game.into())
}
