//! `expected`, `best_response` and `verify` in a Bayesian game by counts. The profile need not be symmetric.

use std::sync::Arc;

use itertools::Itertools;
use selten_game::Label;
use selten_game::counts::BayesianCounts;
use selten_math::{Rational, Real};
use selten_verify::bayesian_counts::{Improvement, Member, SetValues, alike};
use selten_verify::tree::Concept;
use selten_verify::{Gain, Tolerance};

use super::text::{print_values, strategy_text};
use super::{Family, METHOD};
use crate::bail;
use crate::diagnostic::{At, Diagnostic, SourceResult, listed};
use crate::query::common::best_response::{Best, BestResponse, Comparison};
use crate::query::common::expected::Expectation;
use crate::query::common::phrase::header;
use crate::query::common::profile::Profile;
use crate::query::common::verdict::{Deviation, Objection, Verdict};
use crate::query::tree::asked::Asked;
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::rules::counts::plays;
use crate::runtime::value::{Page, Record, Value};

/// By player. `given` has the types that are given, and `absent` need not have a strategy. A set that is left out and
/// does not matter gets its first action.
pub fn members(
    game: &BayesianCounts,
    profile: &Profile,
    given: &[Option<usize>],
    absent: Option<usize>,
) -> SourceResult<Vec<Member>> {
    let reach = game.reach();
    let mut members = Vec::new();
    for player in 0..game.players().len() {
        let given = given.get(player).copied().flatten();
        let mut strategy = Vec::with_capacity(game.place_count());
        for (set, own) in game.sets().iter().enumerate() {
            let matters = absent != Some(player)
                && !reach[set].is_zero()
                && (given.is_none() || own.own_type == given);
            match profile.require(game, player, set) {
                Err(_) if !matters => {
                    let actions = 0..own.actions.len();
                    strategy.extend(actions.map(|action| Rational::from(u32::from(action == 0))));
                }
                mix => strategy.extend(mix?),
            }
        }
        members.push(Member { strategy, given });
    }
    Ok(members)
}

/// A profile, and what each action pays each player under it.
pub struct Valued {
    family: Family,
    groups: Vec<(Member, usize)>,
    /// By player.
    group_of: Vec<usize>,
    /// By group.
    values: Vec<SetValues>,
}

/// One player's best response, given their type or given nothing.
pub struct Gaining {
    player: usize,
    own_type: Option<usize>,
    improvement: Improvement,
}

impl Gain for Gaining {
    fn player(&self) -> usize {
        self.player
    }

    fn gain(&self) -> Rational {
        self.improvement.gain.clone()
    }
}

impl Valued {
    pub(super) fn new(
        family: Family,
        members: Vec<Member>,
        is_exact: bool,
        cx: &Context,
    ) -> SourceResult<Arc<Valued>> {
        let (groups, group_of) = alike(members);
        let mut values = Vec::new();
        for group in 0..groups.len() {
            let own = SetValues::new(&family.counts, &groups, group, is_exact, &cx.control);
            values.push(own?);
        }
        Ok(Arc::new(Valued {
            family,
            groups,
            group_of,
            values,
        }))
    }

    fn read(
        call: &Call,
        family: Family,
        given: &[Option<usize>],
        absent: Option<usize>,
    ) -> SourceResult<Arc<Valued>> {
        let game = &*family.counts;
        let profile = if call.has("profile") {
            call.profile(game)?
        } else {
            Profile::read(&call.cx, game, &Value::map::<Value, Value>([]))?
        };
        let members = members(game, &profile, given, absent).at(call.span_of("profile"))?;
        Valued::new(family, members, profile.is_rational(), &call.cx)
    }

    fn game(&self) -> &BayesianCounts {
        &self.family.counts
    }

    fn member(&self, player: usize) -> &Member {
        &self.groups[self.group_of[player]].0
    }

    fn of(&self, player: usize) -> &SetValues {
        &self.values[self.group_of[player]]
    }

    /// The first member of each group, who stands for it.
    fn representatives(&self) -> impl Iterator<Item = usize> {
        (0..self.group_of.len()).unique_by(|&player| self.group_of[player])
    }

    /// The deviation that gains most: given the player's type, or else from the start.
    pub fn worst(&self, by_type: bool, tolerance: &Tolerance) -> Option<Gaining> {
        let mut all = Vec::new();
        for player in self.representatives() {
            let values = self.of(player);
            let found = if by_type {
                values.improvements_by_type(self.game())
            } else {
                let whole = values.improvement(self.game().sets_of(None));
                Vec::from_iter(whole.map(|own| (None, own)))
            };
            all.extend(found.into_iter().map(|(own_type, improvement)| Gaining {
                player,
                own_type,
                improvement,
            }));
        }
        tolerance.worst(all)
    }

    /// What the profile does against the words `pure` and `symmetric`.
    pub fn objection(&self, asked: &Asked) -> Option<Objection> {
        let game = self.game();
        let players = game.players();
        for player in self.representatives().filter(|_| asked.pure) {
            for (set, places) in game.sets().iter().zip(game.places()) {
                let mix = &self.member(player).strategy[places.clone()];
                if !mix.iter().all(Rational::is_integer) {
                    let sentence = format!("{} mixes at {}.", players[player], set.name);
                    return Some(Objection::new(sentence));
                }
            }
        }
        let other = self.representatives().nth(1).filter(|_| asked.symmetric)?;
        let sentence = format!("{} and {} play differently.", players[0], players[other]);
        Some(Objection::new(sentence))
    }

    fn explained(self: &Arc<Self>, record: Record) -> Record {
        let valued = self.clone();
        record.explained(move |_, style| {
            let mut page = Page::new("What each action pays against the others' strategies");
            let groups = (&valued.groups[..], &valued.group_of[..]);
            print_values(&mut page, valued.game(), groups, &valued.values, style);
            Ok(page)
        })
    }

    fn outcome(&self, cx: &Context) -> SourceResult<Value> {
        let strategies = self.groups.iter();
        let strategies = strategies.map(|(own, _)| own.strategy.iter().map(Value::from).collect());
        let strategies: Vec<Vec<Value>> = strategies.collect();
        let players = self.group_of.iter();
        let players = players.map(|&group| (&strategies[group][..], self.groups[group].0.given));
        let Family { game, outline, .. } = &self.family;
        plays(cx, game, (outline, self.game()), &players.collect_vec())
    }
}

pub fn expected(call: &Call) -> SourceResult<Record> {
    let family = Family::of(call)?;
    let game = family.counts.clone();
    let given = call.read("given", |given| read_types(&game, given))?;
    let given = given.unwrap_or_default();
    let valued = Valued::read(call, family, &given, None)?;

    let by_group = valued
        .values
        .iter()
        .map(|own| own.payoff(game.sets_of(None)));
    let Some(by_group) = by_group.collect::<Option<Vec<_>>>() else {
        let given = types_text(&game, &given);
        bail!(call.span_of("given") => "the probability that {given} is 0, so nothing follows from it");
    };
    let payoffs = valued.group_of.iter().map(|&group| &by_group[group]);
    let mut expectation = Expectation::new(call, payoffs, METHOD)?;
    expectation.terms = match given.iter().flatten().count() {
        0 => (!game.types().is_empty()).then(|| "ex ante".into()),
        known => {
            let stage = if known < given.len() {
                "interim"
            } else {
                "ex post"
            };
            Some(format!("{stage}: given that {}", types_text(&game, &given)).into())
        }
    };
    let groups = (0..by_group.len()).map(|group| {
        let members = valued.group_of.iter().positions(|&own| own == group);
        members.collect()
    });
    expectation.groups = groups.collect();
    let printed = valued.clone();
    expectation.strategy_text = Some(Box::new(move |player, style| {
        let strategy = printed.member(player).strategy.iter().cloned();
        strategy_text(&game, &strategy.map(Real::from).collect_vec(), style)
    }));

    let record = valued.explained(expectation.into_record());
    Ok(record
        .lazy("outcome", move |cx| valued.outcome(cx))
        .on_request("outcome"))
}

/// By player.
fn read_types(game: &BayesianCounts, given: &Value) -> SourceResult<Vec<Option<usize>>> {
    let mut types = vec![None; game.players().len()];
    for (name, own) in given.entries()?.iter() {
        let player = name.position_in(game.players(), "a player of this game")?;
        if game.types().is_empty() {
            return Err(Diagnostic::new(format!("{name} has no type in this game"))
                .help("`types` or `prior` gives a player one"));
        }
        types[player] = Some(own.position_in(game.types(), &format!("a type of {name}"))?);
    }
    Ok(types)
}

/// `Juror[1] is Sure and Juror[2] is Doubt`.
fn types_text(game: &BayesianCounts, types: &[Option<usize>]) -> String {
    let given = game.players().iter().zip(types);
    let parts = given.filter_map(|(who, own)| Some(format!("{who} is {}", game.types()[(*own)?])));
    listed(&parts.collect_vec(), "and")
}

pub fn best_response(call: &Call) -> SourceResult<Record> {
    let player = call.player()?;
    let valued = Valued::read(call, Family::of(call)?, &[], Some(player))?;
    let game = valued.game();
    let values = &valued.of(player).weighted;
    if let ([set], [values]) = (game.sets(), &values[..]) {
        let tolerance = call.tolerance(|rounded| Tolerance::of_bayesian_counts(rounded, game))?;
        let comparison = Comparison::new(player, &set.actions, values.values.clone(), &tolerance);
        return Ok(valued.explained(BestResponse::among(call, comparison, METHOD)?));
    }

    // What is best at one set does not depend on what is done at the others.
    let mut plan: Vec<(Label, Label)> = Vec::new();
    let mut payoff = Rational::ZERO;
    for (set, own) in game.sets().iter().zip(values) {
        let (action, _) = own.deviation();
        plan.push((set.name.clone(), set.actions[action].clone()));
        payoff += &own.values[action];
    }
    let strategy = Value::map(plan.iter().map(|(set, action)| (set, action)));
    let mut response = BestResponse::new(call, Best::Strategy, payoff, METHOD)?;
    response.details.add(move |_, style, page| {
        let rows = plan.iter().take(style.rows());
        let rows = rows.map(|(set, action)| vec![set.to_string(), action.to_string()]);
        page.table(header(["at", "plays"]), rows).rest(
            style.rows(),
            plan.len(),
            "information sets",
        );
        Ok(())
    });
    Ok(valued.explained(response.into_record(move || strategy.clone())))
}

pub fn verify(call: &Call) -> SourceResult<Record> {
    let asked = Asked::new(call);
    let valued = Valued::read(call, Family::of(call)?, &[], None)?;
    let game = valued.game();
    let tolerance = call.tolerance(|rounded| Tolerance::of_bayesian_counts(rounded, game))?;
    let mut verdict = Verdict::new(call, asked.noun(), METHOD, &tolerance)?;
    if let Some(found) = valued.worst(asked.concept == Concept::BayesNash, &tolerance) {
        verdict.weigh(deviation(game, found));
    }
    if let Some(objection) = valued.objection(&asked) {
        verdict.object(objection);
    }
    Ok(valued.explained(verdict.into_record()))
}

fn deviation(game: &BayesianCounts, found: Gaining) -> Deviation {
    let Improvement { set, action, gain } = found.improvement;
    let set = &game.sets()[set];
    let action = &set.actions[action];
    let mut how = format!("playing {action} at the information set {}", set.name);
    if game.sets_of(found.own_type).count() > 1 {
        how += " and responding best elsewhere";
    }
    let deviation = Deviation::new(found.player, action, gain, how).with("infoset", &set.name);
    let Some(own) = found.own_type else {
        return deviation;
    };
    let who = &game.players()[found.player];
    deviation.at(format!("Given that {who} is {}", game.types()[own]))
}
