//! Reading `.efg` files. Payoffs at inner nodes are added to the leaves below them.

use std::collections::hash_map::Entry;

use pest::iterators::{Pair, Pairs};
use rustc_hash::FxHashMap;

use super::labels::{Namer, unquote};
use super::scanner::{Read, Rule, Scanner, optional, required, words};
use crate::formats::FormatError;
use selten_game::Label;
use selten_game::tree::{BuildError, Lottery, Tree, TreeBuilder};
use selten_math::{Control, Rational};

/// Probabilities with this many decimal places may be rounded, as in `0.333333`, and are scaled to add up to 1.
const ROUNDED_PLACES: i64 = 4;

/// How many significant digits `%g` prints, before it drops the zeros at their end.
const USUAL_DIGITS: i64 = 6;

/// Programs that print floats in full give more digits than are right.
const FLOAT_DIGITS: i64 = 15;

/// The title and the game. Each player's information sets are listed in the order of their numbers in the file.
pub fn read_efg(text: &str, control: &Control) -> Result<(String, Tree), FormatError> {
    let mut scanner = Scanner::new(text);
    let mut header = scanner.take(Rule::efg_header)?;
    let (title, players) = scanner.preamble(&mut header, "2")?;
    let nothing = vec![Rational::ZERO; players.len()];
    let mut reader = Reader {
        scanner,
        namers: vec![Namer::default(); players.len()],
        builder: TreeBuilder::new(players),
        infosets: FxHashMap::default(),
        numbers: Vec::new(),
        lotteries: FxHashMap::default(),
        outcomes: [(0, nothing.clone())].into_iter().collect(),
        paid: vec![(0, nothing)],
    };
    while !reader.builder.is_finished() {
        if reader.scanner.rest().is_empty() {
            let missing = reader
                .builder
                .play()
                .pop()
                .map(|step| format!("no node follows the action {}", step.action));
            return Err(reader
                .scanner
                .cut_off(missing.as_deref().unwrap_or("it has no nodes")));
        }
        if reader.builder.node_count().is_multiple_of(1024) {
            control.check()?;
        }
        reader.node()?;
    }
    if let Some(extra) = words(reader.scanner.rest()).next() {
        return Err(reader.scanner.error(
            extra,
            "the tree is whole before this: every action already has its node",
        ));
    }
    let tree = reader.builder.finish();
    let tree = tree.listing_infosets_by(|infoset| reader.numbers[infoset] as u64);
    Ok((title, tree))
}

struct Reader<'a> {
    scanner: Scanner<'a>,
    builder: TreeBuilder,
    namers: Vec<Namer>,
    /// The name and actions, by player and number in the file.
    infosets: FxHashMap<(usize, usize), (Label, Vec<Label>)>,
    /// The number in the file, by the tree's number.
    numbers: Vec<usize>,
    lotteries: FxHashMap<usize, Lottery>,
    outcomes: FxHashMap<usize, Vec<Rational>>,
    /// The running totals on the way here, each with the least depth at which it holds.
    paid: Vec<(usize, Vec<Rational>)>,
}

impl<'a> Reader<'a> {
    fn node(&mut self) -> Read<()> {
        let mut parts = self.scanner.take(Rule::node)?;
        let place = parts.as_str();

        // What was paid in a finished branch no longer counts.
        let depth = self.builder.depth();
        while self.paid.pop_if(|(from, _)| *from > depth).is_some() {}

        let inner = match required(&mut parts, Rule::kind).as_str() {
            "c" => Some(self.chance(&mut parts)?),
            "p" => Some(self.decision(&mut parts)?),
            _ => None,
        };

        // Any node may have an outcome, which adds to all the plays through it.
        let outcome = self.outcome(&mut parts)?;
        if outcome != 0 {
            let pairs = self.paid[self.paid.len() - 1]
                .1
                .iter()
                .zip(&self.outcomes[&outcome]);
            let total = pairs.map(|(before, paid)| before + paid).collect();
            self.paid.push((depth + 1, total));
        }
        let built = match inner {
            Some(built) => built,
            None => self.builder.leaf(&self.paid[self.paid.len() - 1].1),
        };
        built.map_err(|error| self.scanner.refusal(place, error.into()))
    }

    fn chance(&mut self, parts: &mut Pairs<'a, Rule>) -> Read<Result<(), BuildError>> {
        let written = required(parts, Rule::count).as_str();
        optional(parts, Rule::text);
        let given = optional(parts, Rule::lottery)
            .map(|list| self.lottery(list))
            .transpose()?;
        // A number that has been described may come again, alone or with the same description.
        let lottery = match (self.lotteries.entry(self.scanner.count(written)?), given) {
            (Entry::Vacant(entry), Some(given)) => entry.insert(given),
            (Entry::Vacant(_), None) => {
                return Err(undescribed(
                    &self.scanner,
                    written,
                    "chance move",
                    "outcomes",
                ));
            }
            (Entry::Occupied(known), Some(given))
                if known.get().probabilities != given.probabilities =>
            {
                return Err(changed(
                    &self.scanner,
                    written,
                    "chance move",
                    "other probabilities",
                ));
            }
            (Entry::Occupied(known), _) => known.into_mut(),
        };
        Ok(self.builder.chance(lottery))
    }

    fn lottery(&self, list: Pair<'a, Rule>) -> Read<Lottery> {
        let place = list.as_str();
        let mut written = Vec::new();
        let mut probabilities = Vec::new();
        for word in list
            .clone()
            .into_inner()
            .filter(|part| part.as_rule() == Rule::number)
            .map(|part| part.as_str())
        {
            let probability = self.scanner.number(word)?;
            if probability.is_negative() {
                return Err(self.scanner.error(word, "a probability cannot be negative"));
            }
            probabilities.push(probability);
            written.push(word);
        }
        let outcomes = self
            .scanner
            .labels(list, "a chance move needs an outcome")?;
        // Probabilities that miss 1 only by their rounding are scaled.
        let sum: Rational = probabilities.iter().sum();
        if !sum.is_one() {
            if sum.is_zero() || (&sum - &Rational::ONE).abs() > most_rounding(&written) {
                return Err(self
                    .scanner
                    .error(place, format!("these probabilities add up to {sum}, not 1")));
            }
            for probability in &mut probabilities {
                *probability /= &sum;
            }
        }
        Ok(Lottery {
            outcomes,
            probabilities,
            types_of: Vec::new(),
        })
    }

    fn decision(&mut self, parts: &mut Pairs<'a, Rule>) -> Read<Result<(), BuildError>> {
        let mover = required(parts, Rule::count).as_str();
        let written = required(parts, Rule::count).as_str();
        let players = self.namers.len();
        let number = self.scanner.count(written)?;
        let Some(player) = self
            .scanner
            .count(mover)?
            .checked_sub(1)
            .filter(|&player| player < players)
        else {
            return Err(self.scanner.error(
                mover,
                format!("the players are numbered from 1 to {players}"),
            ));
        };
        let name = optional(parts, Rule::text)
            .map(|text| unquote(text.as_str()))
            .unwrap_or_default();
        let given = optional(parts, Rule::labels)
            .map(|list| self.scanner.labels(list, "a move needs an action"));
        let (name, actions) = match (self.infosets.entry((player, number)), given.transpose()?) {
            (Entry::Vacant(entry), Some(actions)) => {
                self.numbers.push(number);
                entry.insert((self.namers[player].label(&name, number), actions))
            }
            (Entry::Vacant(_), None) => {
                return Err(undescribed(
                    &self.scanner,
                    written,
                    "information set",
                    "actions",
                ));
            }
            (Entry::Occupied(known), Some(actions)) if known.get().1 != actions => {
                return Err(changed(
                    &self.scanner,
                    written,
                    "information set",
                    "other actions",
                ));
            }
            (Entry::Occupied(known), _) => known.into_mut(),
        };
        Ok(self.builder.decision(player, actions, Some(name)).map(drop))
    }

    fn outcome(&mut self, parts: &mut Pairs<'a, Rule>) -> Read<usize> {
        let written = required(parts, Rule::count).as_str();
        let number = self.scanner.count(written)?;
        let mut payoffs = Vec::new();
        if let Some(list) = parts.find(|part| part.as_rule() == Rule::numbers) {
            self.scanner
                .payoffs(list.as_str(), self.namers.len(), &mut payoffs)?;
        }
        match self.outcomes.entry(number) {
            Entry::Vacant(_) if payoffs.is_empty() => {
                Err(undescribed(&self.scanner, written, "outcome", "payoffs"))
            }
            Entry::Vacant(entry) => Ok(*entry.insert_entry(payoffs).key()),
            Entry::Occupied(known) if payoffs.is_empty() || *known.get() == payoffs => Ok(number),
            Entry::Occupied(_) if number == 0 => {
                Err(self.scanner.error(written, "outcome 0 cannot have payoffs"))
            }
            Entry::Occupied(_) => Err(changed(&self.scanner, written, "outcome", "other payoffs")),
        }
    }
}

/// How far rounding may have moved the sum of these probabilities, whether a program fixed their decimal places, as
/// `%f` does, or their significant digits, as `%g` and `%e` do.
fn most_rounding(probabilities: &[&str]) -> Rational {
    let mut places = 0;
    let mut digits = 0;
    for word in probabilities.iter().filter(|word| !word.contains('/')) {
        let (mantissa, exponent) = word.split_once(['e', 'E']).unwrap_or((word, "0"));
        let decimals = mantissa
            .split_once('.')
            .map_or(0, |(_, decimals)| decimals.len() as i64);
        places = places.max(decimals - exponent.parse().unwrap_or(0));
        digits = digits.max(
            mantissa
                .trim_start_matches(['+', '0', '.'])
                .replace('.', "")
                .len() as i64,
        );
    }
    if places < ROUNDED_PLACES {
        return Rational::ZERO;
    }
    // The largest probabilities have about as many places as significant digits, however many the smallest have.
    let digits = if digits < ROUNDED_PLACES {
        USUAL_DIGITS
    } else {
        digits
    };
    Rational::from(probabilities.len())
        * Rational::from(10).pow(-places.min(digits).min(FLOAT_DIGITS))
}

fn undescribed(scanner: &Scanner, number: &str, thing: &str, parts: &str) -> FormatError {
    scanner.error(
        number,
        format!("this is the first use of {thing} {number}, so its {parts} must follow"),
    )
}

fn changed(scanner: &Scanner, number: &str, thing: &str, difference: &str) -> FormatError {
    scanner.error(
        number,
        format!("{thing} {number} had {difference} earlier in the file"),
    )
}
