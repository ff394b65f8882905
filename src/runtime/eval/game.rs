//! A game as a value: rules and arguments, with views of them that are built on demand and kept.

use std::any::Any;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::instance::Instance;
use super::{Context, distribution};
use crate::bail;
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::runtime::ir::{Definition, Rules, Traits};
use crate::runtime::rules::{self, Form, Interpreter};
use crate::runtime::value::Value;
use selten_game::tree::{Positions, Tree};
use selten_game::{Label, Symbol, Table};
use selten_math::Rational;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Each player moves once, having seen nothing, and chance does not move.
    Table,
    /// Any other finite game, Bayesian ones and auctions with `bids=` included.
    Tree,
    /// Some action or type is continuous.
    Continuous,
    States,
    /// Some move in a state is continuous.
    ContinuousStates,
    Repeated,
    /// The stage game has continuous actions.
    RepeatedContinuous,
    Congestion,
    Auction,
}

impl Kind {
    /// With its article.
    pub fn name(self) -> &'static str {
        match self {
            Kind::Table => "a game in strategic form",
            Kind::Tree => "a game tree",
            Kind::Continuous => "a game with continuous actions or types",
            Kind::States => "a game with states",
            Kind::ContinuousStates => "a game with states and continuous actions",
            Kind::Repeated => "a repeated game",
            Kind::RepeatedContinuous => "a repeated game with continuous actions",
            Kind::Congestion => "a congestion game",
            Kind::Auction => "an auction with continuous bids",
        }
    }
}

/// A game that a built-in makes from another, such as its repetition.
pub trait Derived: Any + Send + Sync {
    fn kind(&self) -> Kind;
    /// The game whose players and units it has.
    fn base(&self) -> &Game;
}

#[derive(Clone)]
pub struct Game(Arc<Inner>);

struct Inner {
    name: String,
    source: Source,
    in_costs: bool,
    is_rounded: AtomicBool,
    views: Mutex<Vec<Arc<dyn Any + Send + Sync>>>,
}

enum Source {
    Rules(Instance<Rules>),
    Built(Form),
    Derived(Box<dyn Derived>),
}

impl Game {
    fn new(name: String, source: Source, like: Option<&Game>) -> Game {
        let in_costs = match &source {
            Source::Rules(rules) => {
                rules.definition.body.traits.has_costs && !rules.definition.body.traits.has_payoffs
            }
            _ => like.is_some_and(Game::in_costs),
        };
        let is_rounded = like.is_some_and(Game::is_rounded).into();
        Game(Arc::new(Inner {
            name,
            source,
            in_costs,
            is_rounded,
            views: Mutex::default(),
        }))
    }

    pub(crate) fn from_rules(
        cx: &Context,
        definition: &Arc<Definition<Rules>>,
    ) -> SourceResult<Game> {
        Instance::new(cx, definition)
            .map(|rules| Game::new(rules.name(), Source::Rules(rules), None))
    }

    /// `like` is the game that it was made from, if any: it has that game's units, and is rounded if that is.
    pub fn from_table(name: impl Into<String>, table: Table, like: Option<&Game>) -> Game {
        Game::new(name.into(), Source::Built(Form::Table(table.into())), like)
    }

    pub fn from_tree(name: impl Into<String>, tree: Tree, like: Option<&Game>) -> Game {
        Game::new(name.into(), Source::Built(Form::Tree(tree.into())), like)
    }

    pub fn derive(name: impl Into<String>, derived: impl Derived) -> Game {
        let base = derived.base().clone();
        Game::new(name.into(), Source::Derived(Box::new(derived)), Some(&base))
    }

    pub fn derived<T: Derived>(&self) -> Option<&T> {
        if let Source::Derived(derived) = &self.0.source {
            (&**derived as &dyn Any).downcast_ref()
        } else {
            None
        }
    }

    /// The same rules with other values, which may be formulas, for some parameters.
    pub fn with_arguments(
        &self,
        cx: &Context,
        arguments: &[(Option<Symbol>, Value)],
    ) -> SourceResult<Game> {
        let Some(rules) = self.rules() else {
            bail!("{} has no parameters", self.name())
        };
        rules
            .with_arguments(cx, arguments)
            .map(|rules| Game::new(rules.name(), Source::Rules(rules), None))
    }

    pub fn parameters(&self) -> impl Iterator<Item = (&Symbol, &Value)> {
        self.rules().into_iter().flat_map(Instance::parameters)
    }

    /// By parameter: the value that was given in place of its default.
    pub fn arguments(&self) -> &[Option<Value>] {
        self.rules().map_or(&[], |rules| &rules.given)
    }

    pub(crate) fn rules(&self) -> Option<&Instance<Rules>> {
        if let Source::Rules(rules) = &self.0.source {
            Some(rules)
        } else {
            None
        }
    }

    /// What the text of its rules shows; nothing, if it has none.
    pub fn traits(&self) -> Traits {
        self.rules()
            .map(|rules| rules.definition.body.traits)
            .unwrap_or_default()
    }

    /// Its name where its rules are written.
    pub fn span(&self) -> Option<crate::source::Span> {
        self.rules().map(|rules| rules.definition.span)
    }

    pub fn origin(&self) -> Option<&crate::runtime::ir::Origin> {
        self.rules().map(|rules| &rules.definition.origin)
    }

    /// The game that a built-in made it from, if it is [`Derived`].
    pub fn base(&self) -> Option<&Game> {
        if let Source::Derived(derived) = &self.0.source {
            Some(derived.base())
        } else {
            None
        }
    }

    pub fn name(&self) -> &str {
        &self.0.name
    }

    pub fn is_same(&self, other: &Game) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// It is written only with costs, and so reports costs.
    pub fn in_costs(&self) -> bool {
        self.0.in_costs
    }

    /// Some payoff or probability met so far was not rational, so answers are about a rounded game.
    pub fn is_rounded(&self) -> bool {
        self.0.is_rounded.load(Ordering::Relaxed) || self.base().is_some_and(Game::is_rounded)
    }

    /// A number of the rules as a rational. If it is none, it is rounded and the game remembers that.
    #[inline]
    pub fn to_rational(&self, number: &Value) -> SourceResult<Rational> {
        if let Value::Number(number) = number {
            return Ok(number.clone());
        }
        number
            .rounded()
            .inspect(|_| self.0.is_rounded.store(true, Ordering::Relaxed))
    }

    /// The same for a checked distribution's probabilities, which then add up to exactly 1.
    pub fn to_probabilities<'a>(
        &self,
        probabilities: impl Iterator<Item = &'a Value> + Clone,
    ) -> SourceResult<Vec<Rational>> {
        for probability in probabilities.clone() {
            self.to_rational(probability)?;
        }
        distribution::rounded(probabilities)
    }

    /// The view of type `T`, which `build` makes the first time. Its time counts as building the game.
    pub fn view<T: Any + Send + Sync>(
        &self,
        cx: &Context,
        build: impl FnOnce() -> SourceResult<T>,
    ) -> SourceResult<Arc<T>> {
        if let Some(view) = self
            .views()
            .iter()
            .find_map(|view| view.clone().downcast().ok())
        {
            return Ok(view);
        }
        // No lock is held while building, since that may run on the threads that would wait for it.
        let view = Arc::new(super::call::deeper(|| cx.building(build))?);
        self.views().push(view.clone());
        Ok(view)
    }

    fn views(&self) -> MutexGuard<'_, Vec<Arc<dyn Any + Send + Sync>>> {
        self.0.views.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn players(&self, cx: &Context) -> SourceResult<Arc<[Label]>> {
        match &self.0.source {
            Source::Rules(_) => Ok(Interpreter::new(cx, self)?.players().clone()),
            Source::Derived(derived) => derived.base().players(cx),
            Source::Built(Form::Table(table)) => Ok(table.players().into()),
            Source::Built(_) => Ok(self.tree(cx)?.players().into()),
        }
    }

    /// Unless the text of the rules shows it, this builds the table or the tree.
    pub fn kind(&self, cx: &Context) -> SourceResult<Kind> {
        let traits = self.traits();
        Ok(match &self.0.source {
            Source::Derived(derived) => derived.kind(),
            _ if traits.has_states && self.has_continuous_states(cx)? => Kind::ContinuousStates,
            _ if traits.has_states => Kind::States,
            _ if traits.has_congestion => Kind::Congestion,
            _ if traits.has_auction => Kind::Auction,
            _ if self.is_interchangeable(cx)? => Kind::Table,
            _ if rules::counts::outline(cx, self)?.is_some() => Kind::Tree,
            _ => match self.form(cx)? {
                Form::Table(_) => Kind::Table,
                Form::Tree(_) | Form::Positions(_) => Kind::Tree,
                Form::Continuous => Kind::Continuous,
            },
        })
    }

    /// It is one simultaneous, finite move by a family whose members no step tells apart. This builds nothing.
    pub fn is_interchangeable(&self, cx: &Context) -> SourceResult<bool> {
        Ok(self.traits().is_interchangeable
            && rules::is_anonymous_round(&Interpreter::new(cx, self)?)?)
    }

    fn form(&self, cx: &Context) -> SourceResult<Form> {
        match &self.0.source {
            Source::Built(form) => Ok(form.clone()),
            Source::Derived(derived) => bail!(
                "{} is {}, and has no table or tree",
                self.name(),
                derived.kind().name()
            ),
            Source::Rules(_) if self.traits().has_congestion => self
                .view(cx, || rules::congestion::table(cx, self))
                .map(Form::Table),
            Source::Rules(_) => self
                .view(cx, || rules::unfold(&Interpreter::new(cx, self)?))
                .map(|form| (*form).clone()),
        }
    }

    pub fn table(&self, cx: &Context) -> SourceResult<Arc<Table>> {
        match self.form(cx)? {
            Form::Table(table) => Ok(table),
            Form::Continuous => Err(self.not_finite()),
            _ => Err(Diagnostic::new(format!(
                "{} is a game tree, and this needs a table",
                self.name()
            ))
            .help(format!(
                "`strategic({})` is its strategic form",
                self.name()
            ))),
        }
    }

    /// A table is a tree too: its players move in order, and see nothing.
    pub fn tree(&self, cx: &Context) -> SourceResult<Arc<Tree>> {
        match self.form(cx)? {
            Form::Tree(tree) => Ok(tree),
            Form::Table(table) => self.view(cx, || Ok(Tree::from_table(&table, &cx.control)?)),
            Form::Positions(positions) => self.view(cx, || Ok(positions.to_tree(&cx.control)?)),
            Form::Continuous => Err(self.not_finite()),
        }
    }

    /// If its rules hide nothing: the game with equal positions kept once. Its tree may be too large to build.
    pub fn positions(&self, cx: &Context) -> SourceResult<Option<Arc<Positions>>> {
        Ok(if let Form::Positions(positions) = self.form(cx)? {
            Some(positions)
        } else {
            None
        })
    }

    fn not_finite(&self) -> Diagnostic {
        Diagnostic::new(format!(
            "{} has continuous actions or types, and this needs a finite game",
            self.name()
        ))
        .help("a grid such as `0..1 step 1/10` makes it finite")
    }
}
