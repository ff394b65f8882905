//! The answer of `folk` as a page, its working, and its picture.

use itertools::Itertools;
use selten_game::repeated::cell_label;
use selten_math::{Control, Integer, Rational, Real};
use selten_solve::repeated::{PerfectPayoffs, Undeterred, Verdict, undeterred};

use super::{Answer, reals};
use crate::bail;
use crate::diagnostic::{SourceResult, counted};
use crate::picture::{Figure, Plot, Region};
use crate::query::common::phrase::header;
use crate::runtime::value::{Page, Style};

/// The most corners of one set that are printed.
const SHOWN_CORNERS: usize = 12;

impl Answer {
    pub(super) fn page(&self, style: &Style) -> Page {
        let mut page = Page::new(format!(
            "The folk theorem for {}, in {}s per round",
            self.name,
            style.unit()
        ));
        let punishments = self.punishments();
        let levels = self
            .stage
            .players()
            .iter()
            .enumerate()
            .map(|(victim, name)| {
                vec![
                    name.to_string(),
                    punishments.value_text(victim, style),
                    punishments.text(victim, style),
                ]
            });
        page.table(header(["", "minmax", "punished by"]), levels)
            .gap();

        let sets = self.payoff_sets().into_iter();
        let rows = sets.map(|set| vec![set.name.into(), corners_text(&set.corners, style)]);
        page.table(header(["", "corners"]), rows).gap();

        // What these sets do and do not prove.
        if self.folk.minmax.len() > 2 {
            page.line("Each punisher mixes on their own, since the players have no private way to correlate.");
        }
        if !punishments.is_exact() {
            page.line("Some minmax value is only bounded, so more may be enforceable than these punishments show.");
        }
        if let (Some(found), Some(discount)) = (&self.perfect, &self.discount) {
            self.print_perfect(found, discount, &mut page, style);
        }

        if let Some(target) = &self.target {
            self.print_target(target, page.gap(), style);
        }
        page
    }

    /// What the subgame-perfect corners are, and whether they are all.
    fn print_perfect(
        &self,
        found: &PerfectPayoffs,
        discount: &Rational,
        page: &mut Page,
        style: &Style,
    ) {
        let start = format!(
            "Subgame perfect means at the discount {}, with public randomisation",
            style.number(discount)
        );

        // If everything enforceable is sustained, no other play can add to it.
        if found.error.is_none()
            && self
                .folk
                .enforceable
                .iter()
                .all(|corner| has_corner(found, corner))
        {
            page.line(format!("{start}."));
            return;
        }
        page.line(format!("{start}, where each round plays"));
        page.line(
            "pure actions or an equilibrium of the stage game. Other mixed play may sustain more.",
        );
        if !found.has_all_equilibria {
            page.line("The stage game is too large to find all its mixed equilibria, so some may be left out.");
        }
    }

    fn print_target(&self, target: &[Rational], page: &mut Page, style: &Style) {
        let players = self.stage.players();
        let start = format!("The target ({})", style.payoffs(target));
        match self.verdict() {
            None => {
                page.line(format!("{start} is not feasible: no play averages it."));
            }
            Some(Verdict::Underpaid(player)) => {
                let level = &self.folk.minmax[player];
                let secured = if level.is_exact() {
                    style.payoff(&level.value)
                } else {
                    style.payoff(level.lower_bound().to_f64())
                };
                let who = &players[player];
                page.line(format!("{start} is feasible but not enforceable: {who} can secure {secured} by deviating."));
            }
            Some(Verdict::Undecided(player)) => {
                page.line(format!(
                    "{start} is feasible, but it is not known whether it is enforceable:"
                ));
                page.line(format!(
                    "{}'s {} lies within the bounds on the minmax value.",
                    players[player],
                    style.unit()
                ));
            }
            Some(Verdict::Enforceable) => {
                page.line(format!("{start} is enforceable. Repeat this cycle, and meet a deviation with its punishment for ever:"));
                let runs = self.cycle.iter().flatten();
                let rows = runs.map(|(cell, rounds)| {
                    vec![
                        rounds.to_string(),
                        cell_label(&self.stage, *cell).to_string(),
                    ]
                });
                page.gap().table(header(["rounds", "actions"]), rows);
                page.gap()
                    .line("That is a Nash equilibrium with average payoffs.");
                if let Some(discount) = &self.discount {
                    self.print_discounted(target, discount, page, style);
                }
            }
        }
    }

    /// The target is denied only with a proof that covers mixed actions too.
    fn print_discounted(
        &self,
        target: &[Rational],
        discount: &Rational,
        page: &mut Page,
        style: &Style,
    ) {
        let start = format!("At the discount {}", style.number(discount));
        if let Some(Undeterred { cell, player }) =
            undeterred(&self.stage, &self.folk, target, discount)
        {
            let cell = cell_label(&self.stage, cell);
            let who = &self.stage.players()[player];
            page.line(format!(
                "{start}, no equilibrium gives the target: it needs {cell} in every round,"
            ));
            page.line(format!(
                "and {who} gains by deviating even if punished for ever."
            ));
            return;
        }
        let Some(found) = &self.perfect else {
            page.line(format!(
                "{start}, the players may be too impatient for it: that is not settled here."
            ));
            return;
        };
        if found.contains(&[target[0].clone(), target[1].clone()]) {
            let within = if found.error.is_some() {
                ", within rounding"
            } else {
                ""
            };
            page.line(format!(
                "{start}, the target is among the subgame-perfect payoffs{within}."
            ));
        } else {
            page.line(format!(
                "{start}, pure actions and equilibria of the stage game do not sustain the target."
            ));
            page.line("Whether other mixed play does is not settled here.");
        }
    }

    pub(super) fn working(&self, style: &Style, control: &Control) -> SourceResult<Page> {
        let mut page = Page::default();
        page.line("Feasible payoffs are the averages of the cells' payoffs. A player never accepts less than the minmax value:");
        self.punishments().explain(&mut page, style, control)?;

        if let (Some(cycle), Some(target)) = (&self.cycle, &self.target) {
            let mut terms = Vec::new();
            for (cell, rounds) in cycle {
                terms.push(format!(
                    "{rounds} × ({})",
                    style.payoffs(self.stage.payoffs_at(*cell))
                ));
            }
            let sum = terms.join(" + ");
            let length: Integer = cycle.iter().map(|(_, rounds)| rounds).sum();
            page.gap().line(format!(
                "The target is an average: ({sum}) / {length} = ({}).",
                style.payoffs(target)
            ));
        }
        if self.perfect.is_some() {
            page.gap();
            page.line("With the discount δ, a cell can be played before the payoffs w if no player's gain from deviating");
            page.line("is above δ/(1 − δ) times the fall from w to their worst payoff. An equilibrium of the stage game,");
            page.line("mixed or not, can be played before any. The rest is cut away until nothing changes.");
        }
        Ok(page)
    }

    pub(super) fn figure(&self, style: &Style) -> SourceResult<Figure> {
        let [first, second] = self.stage.players() else {
            bail!("payoffs are drawn for two players")
        };
        let mut regions = Vec::new();
        for set in self.payoff_sets() {
            let corners = set
                .corners
                .iter()
                .map(|corner| point(corner, style))
                .collect();
            regions.push(Region {
                name: set.name.into(),
                corners,
            });
        }
        let mut points = vec![("minmax".into(), point(&self.punishments().values(), style))];
        if let Some(target) = &self.target {
            points.push(("target".into(), point(&reals(target, true), style)));
        }
        Ok(Figure::Plot(Plot {
            axes: [first, second].map(|who| format!("{who}'s {} per round", style.unit())),
            regions,
            points,
            ..Plot::default()
        }))
    }
}

fn corners_text(corners: &[Vec<Real>], style: &Style) -> String {
    let shown = if style.in_full {
        corners.len()
    } else {
        SHOWN_CORNERS
    };
    let texts = corners
        .iter()
        .take(shown)
        .map(|corner| format!("({})", style.payoffs(corner)));
    let mut texts = texts.collect_vec();
    if corners.len() > shown || corners.is_empty() {
        texts.push(format!("({} in all)", counted(corners.len(), "corner")));
    }
    texts.join("  ")
}

fn has_corner(found: &PerfectPayoffs, corner: &[Real]) -> bool {
    let wanted = corner.iter().map(Real::as_rational);
    found
        .corners
        .iter()
        .any(|known| known.iter().map(Some).eq(wanted.clone()))
}

/// Two players' payoffs in the game's own units.
fn point(payoffs: &[Real], style: &Style) -> (f64, f64) {
    let sign = if style.in_costs { -1.0 } else { 1.0 };
    (sign * payoffs[0].to_f64(), sign * payoffs[1].to_f64())
}
