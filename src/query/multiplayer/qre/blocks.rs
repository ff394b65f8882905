//! A game as the blocks of probabilities that a logit equilibrium has, and how those read as values and as text.

use crate::bail;
use crate::diagnostic::SourceResult;
use crate::query::common::phrase::header;
use crate::query::common::profile::Choices;
use crate::query::common::profile::Profile;
use crate::query::common::profile::profile_value;
use crate::query::multiplayer::strategic::StrategicGame;
use crate::query::multiplayer::working;
use crate::query::tree::profiles::{name_text, set_table, strategies, tree_of};
use crate::runtime::call::Call;
use crate::runtime::eval::Kind;
use crate::runtime::eval::distribution;
use crate::runtime::value::Page;
use crate::runtime::value::Record;
use crate::runtime::value::Style;
use crate::runtime::value::Value;
use itertools::Itertools;
use selten_game::Label;
use selten_game::tree::Tree;
use selten_math::Control;
use selten_math::Rational;
use selten_solve::beliefs::AgentValues;
use selten_solve::multiplayer::logit::Values;
use selten_solve::multiplayer::{Averages, Tensors, by_player, inexact};
use selten_verify::logit::{Agents, Checker, Equilibrium};
use std::sync::Arc;

#[derive(Clone)]
pub enum Blocks {
    /// A table has a block for each player. A family has one for all, since its branch is symmetric.
    Strategic(StrategicGame),
    /// A block for each information set.
    Agents(Arc<Tree>),
}

/// What a solver of logit equilibria needs.
pub struct Equations<'a> {
    /// The game's payoffs over `unit`.
    pub values: &'a dyn Values,
    pub checker: Checker<'a>,
    pub unit: Rational,
}

impl Equations<'_> {
    /// A λ in the units of the game, as the one that multiplies the values.
    pub fn scaled(&self, lambda: &Rational) -> f64 {
        (lambda * &self.unit).to_f64()
    }
}

impl Blocks {
    pub fn of(call: &Call) -> SourceResult<Blocks> {
        let game = call.game()?;
        if matches!(game.kind(&call.cx)?, Kind::Tree | Kind::Repeated) {
            let tree = tree_of(&call.cx, game)?;
            tree.require_names()?;
            return Ok(Blocks::Agents(tree));
        }
        match StrategicGame::of(call)? {
            family @ StrategicGame::Family(_) => Ok(Blocks::Strategic(family)),
            _ => Blocks::of_table(call),
        }
    }

    fn of_table(call: &Call) -> SourceResult<Blocks> {
        Ok(Blocks::Strategic(StrategicGame::Table(
            call.game()?.table(&call.cx)?,
        )))
    }

    /// The blocks, and the flat profile after an option. A family whose members play differently is a table.
    pub fn with_profile(call: &Call, option: &str) -> SourceResult<(Blocks, Vec<f64>)> {
        let mut blocks = Blocks::of(call)?;
        let mut mixes = call.require(option, |given| {
            let profile = Profile::read(&call.cx, blocks.choices(), given)?;
            let mixes = blocks
                .agents()
                .into_iter()
                .map(|(player, set)| profile.require(blocks.choices(), player, set));
            mixes.collect::<SourceResult<Vec<_>>>()
        })?;
        if !mixes.iter().all_equal()
            && matches!(blocks, Blocks::Strategic(StrategicGame::Family(_)))
        {
            blocks = Blocks::of_table(call)?;
        }
        mixes.truncate(blocks.count());
        Ok((
            blocks,
            mixes.iter().flatten().map(Rational::to_f64).collect(),
        ))
    }

    pub fn solve<T>(
        &self,
        control: &Control,
        solve: impl FnOnce(&mut Equations) -> selten_math::Result<T>,
    ) -> SourceResult<T> {
        let run =
            |game: &dyn selten_verify::logit::Situations, values: &dyn Values, unit: Rational| {
                solve(&mut Equations {
                    values,
                    checker: Checker::new(game, unit.clone()),
                    unit,
                })
            };
        Ok(match self {
            Blocks::Strategic(StrategicGame::Family(game)) => {
                let averages = Averages::new(game, control)?;
                run(&**game, &averages, averages.scale.clone())
            }
            Blocks::Strategic(StrategicGame::Table(table)) => {
                let (tensors, unit) = Tensors::scaled_together(table, control)?;
                run(&**table, &tensors, unit)
            }
            Blocks::Strategic(StrategicGame::Congestion(_)) => {
                unreachable!("a congestion game is taken as its table")
            }
            Blocks::Agents(tree) => {
                selten_solve::multiplayer::logit::require_few_actions(tree.move_count())?;
                let (values, unit) = AgentValues::scaled_together(tree);
                run(&Agents::new(tree), &values, unit)
            }
        }?)
    }

    pub fn choices(&self) -> &dyn Choices {
        match self {
            Blocks::Strategic(game) => game.choices(),
            Blocks::Agents(tree) => &**tree,
        }
    }

    pub fn count(&self) -> usize {
        match self {
            Blocks::Strategic(StrategicGame::Family(_)) => 1,
            Blocks::Strategic(game) => game.players().len(),
            Blocks::Agents(tree) => tree.infoset_count(),
        }
    }

    /// Each player with each of their sets, in the order of the blocks. A family's members all come.
    pub fn agents(&self) -> Vec<(usize, usize)> {
        match self {
            Blocks::Strategic(game) => (0..game.players().len())
                .map(|player| (player, 0))
                .collect(),
            Blocks::Agents(tree) => tree
                .places()
                .into_iter()
                .enumerate()
                .map(|(infoset, place)| (tree.mover(infoset), place))
                .collect(),
        }
    }

    pub fn actions(&self, block: usize) -> &[Label] {
        match self {
            Blocks::Strategic(game) => game.actions(block),
            Blocks::Agents(tree) => tree.actions(block),
        }
    }

    pub fn sizes(&self) -> Vec<usize> {
        (0..self.count())
            .map(|block| self.actions(block).len())
            .collect()
    }

    /// By block.
    pub fn mixes(&self, flat: &[f64]) -> Vec<Vec<Value>> {
        by_player(
            &self.sizes(),
            &Vec::from_iter(inexact(flat).into_iter().map(Value::from)),
        )
    }

    pub fn profile(&self, flat: &[f64]) -> SourceResult<Value> {
        let mixes = self.mixes(flat);
        match self {
            Blocks::Strategic(game) => Ok(profile_value(game.choices(), &|player, _| {
                mixes[player % mixes.len()].clone()
            })),
            Blocks::Agents(tree) => strategies(tree, &mixes.concat()),
        }
    }

    /// `strategies`, `payoffs`, and the fields that every answer has.
    pub fn fields(&self, call: &Call, answer: &Equilibrium) -> SourceResult<Record> {
        if answer.payoffs.iter().any(|payoff| !payoff.is_finite()) {
            bail!(
                "the payoffs of {} are too large for floating point",
                call.game()?.name()
            );
        }

        // The members of a family share the payoff of their one block.
        let players = call.players()?;
        let payoffs = answer.payoffs.iter().cycle().take(players.len());
        Ok(Record::new()
            .with("strategies", self.profile(&answer.profile)?)
            .with("payoffs", Value::by_player(&players, payoffs)))
    }

    /// Those who play a block, and in a tree where.
    pub fn whose(&self, block: usize, style: &Style) -> String {
        match self {
            Blocks::Strategic(game) => game.names(&Vec::from_iter(
                (block..game.players().len()).step_by(self.count()),
            )),
            Blocks::Agents(tree) => format!(
                "{} at {}",
                tree.players()[tree.mover(block)],
                name_text(tree, block, style)
            ),
        }
    }

    /// The name of the action at each place of a flat profile.
    pub fn names(&self) -> Vec<String> {
        let mut names = Vec::new();
        for block in 0..self.count() {
            let owner = match self {
                Blocks::Strategic(game) => working::owner(game, block, self.count()),
                Blocks::Agents(_) => format!("{}: ", self.whose(block, &Style::default())),
            };
            names.extend(
                self.actions(block)
                    .iter()
                    .map(|action| format!("{owner}{action}")),
            );
        }
        names
    }

    /// What each block plays, and what that pays.
    pub fn print(&self, page: &mut Page, answer: &Equilibrium, style: &Style) -> SourceResult<()> {
        let mixes = self.mixes(&answer.profile);
        let text = |block: usize| style.mix(self.actions(block), &mixes[block]);
        if let Blocks::Agents(tree) = self {
            let players = Vec::from_iter(0..tree.players().len());
            set_table(
                page,
                tree,
                &players,
                header(["plays"]),
                style,
                &|infoset, _| text(infoset),
            )?;
            page.gap().line(format!(
                "The expected {}s are {}.",
                style.unit(),
                style.payoffs(&answer.payoffs)
            ));
            return Ok(());
        }
        let rows = (0..self.count()).map(|block| {
            vec![
                self.whose(block, style),
                text(block),
                style.payoff(answer.payoffs[block]),
            ]
        });
        page.table(header(["", "plays", style.unit()]), rows);
        Ok(())
    }

    /// The page of working, in which `how` says where the profile comes from.
    pub fn working(
        &self,
        how: &str,
        profile: &[f64],
        control: &Control,
        style: &Style,
    ) -> SourceResult<Page> {
        let mut page = Page::new("How the logit equilibrium is found");
        let sign = if style.in_costs { "−" } else { "" };
        page.line(format!(
            "Each action is played in proportion to exp({sign}λ × its expected {}).",
            style.unit()
        ));
        page.line(how);
        page.gap().line(format!(
            "At the end, the {} of each action is:",
            style.unit()
        ));

        let mut mixes = Vec::new();
        for mix in self.mixes(profile) {
            mixes.push(distribution::rounded(mix.iter())?);
        }
        let style = Style {
            is_rounded: true,
            ..*style
        };
        match self {
            Blocks::Strategic(game) => {
                let mixes = Vec::from_iter(mixes.into_iter().cycle().take(game.players().len()));
                let (by_group, group_of) = game.action_values(&mixes, false, control)?;
                working::values(&mut page, game, &mixes, (&by_group, &group_of), &style);
            }
            Blocks::Agents(tree) => {
                crate::query::tree::working::incentives(page.gap(), tree, &mixes.concat(), &style)?
            }
        }
        Ok(page)
    }
}
