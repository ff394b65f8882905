//! The point of the principal logit branch under which some counts of play are likeliest (McKelvey and Palfrey, 1995).
//!
//! The unknowns are the logarithms of the probabilities, so the log-likelihood is linear in them, and its slope along
//! the branch is a product with the tangent. The whole branch is followed, since the likelihood may have several peaks.

use super::branch::{Branch, LogitEquations, normalize, unless_lost};
use super::logit::{Logit, Values};
use super::quantal::distance;
use selten_game::counts::ranges;
use selten_math::linear::Lu;
use selten_math::numeric::{Equations, Homotopy, Linearization, Newton, root};
use selten_math::vector::dot;
use selten_math::{Control, Error, Result};
use selten_verify::Checked;
use selten_verify::logit::{Checker, Equilibrium};

/// The branch is left once λ is past this, with values of at most 1, and the guesses at its limit agree this well.
const FAR: f64 = 1e6;
const SETTLED: f64 = 1e-6;

/// Log-likelihoods that differ by less than this for each count are the same.
const SAME: f64 = 1e-10;

const NEWTON: Newton = Newton::unguarded(20, 1e-13);

pub struct Fit {
    /// In the game's units.
    pub lambda: f64,
    pub log_likelihood: f64,
    pub answer: Checked<Equilibrium>,
    /// λ, for values of at most 1, and the log-likelihood, along the branch.
    pub samples: Vec<(f64, f64)>,
}

/// Why no λ fits best.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unfitted {
    /// The likelihood is the same at every λ.
    Flat,
    /// It rises for as long as λ does.
    Rising,
    /// Floats could not follow the branch past its best point.
    Lost,
}

/// Two neighbouring points of the branch, between which the likelihood stops rising.
struct Peak {
    ends: [Vec<f64>; 2],
}

/// `counts` has one for each action of each block.
pub fn fit(
    values: &dyn Values,
    checker: &mut Checker,
    counts: &[f64],
    control: &Control,
) -> Result<std::result::Result<Fit, Unfitted>> {
    let mut logit = Logit::new(values)?;
    let start = logit.start(0, control)?;
    let weights = [counts, &[0.0]].concat();
    let same = SAME * counts.iter().sum::<f64>();
    let survey = survey(&logit, start.clone(), &weights, control)?;

    // The best point is the start, or else the top of a peak.
    let mut best = start;
    for peak in &survey.peaks {
        if let Some(top) = unless_lost(peak.top(&logit, &weights, control))?
            && dot(&weights, &top) > dot(&weights, &best)
        {
            best = top;
        }
    }

    // It must beat the far end of the branch.
    let height = dot(&weights, &best);
    let heights = survey.samples.iter().map(|(_, height)| *height);
    if heights.clone().all(|other| (other - height).abs() <= same) {
        return Ok(Err(if survey.is_whole {
            Unfitted::Flat
        } else {
            Unfitted::Lost
        }));
    }
    if heights
        .clone()
        .next_back()
        .is_some_and(|last| last >= height - same)
    {
        return Ok(Err(if survey.is_whole {
            Unfitted::Rising
        } else {
            Unfitted::Lost
        }));
    }
    if heights.into_iter().any(|other| other > height + same) {
        return Ok(Err(Unfitted::Lost));
    }
    Ok(checked(values, checker, best, counts, control)?
        .map(|fit| Fit {
            samples: survey.samples,
            ..fit
        })
        .ok_or(Unfitted::Lost))
}

struct Survey {
    peaks: Vec<Peak>,
    samples: Vec<(f64, f64)>,
    /// The branch was followed until it had settled.
    is_whole: bool,
}

fn survey(logit: &Logit, start: Vec<f64>, weights: &[f64], control: &Control) -> Result<Survey> {
    let mut branch = Branch::new(logit, start, control)?;
    let mut survey = Survey {
        peaks: Vec::new(),
        samples: Vec::new(),
        is_whole: false,
    };
    let mut rising_from = None;
    let mut guess = Vec::new();
    loop {
        survey
            .samples
            .push((branch.lambda(), dot(weights, branch.point())));
        let is_rising = dot(weights, branch.tangent()) > 0.0;
        if let Some(before) = rising_from.take().filter(|_| !is_rising) {
            survey.peaks.push(Peak {
                ends: [before, branch.point().to_vec()],
            });
        }
        rising_from = is_rising.then(|| branch.point().to_vec());

        if branch.is_due_a_guess() {
            let earlier = std::mem::replace(&mut guess, branch.guess());
            survey.is_whole = branch.lambda() >= FAR;
            if survey.is_whole && distance(&earlier, &guess) <= SETTLED {
                return Ok(survey);
            }
        }
        if unless_lost(branch.advance(f64::INFINITY, control))?.is_none() {
            return Ok(survey);
        }
    }
}

fn checked(
    values: &dyn Values,
    checker: &mut Checker,
    mut point: Vec<f64>,
    counts: &[f64],
    control: &Control,
) -> Result<Option<Fit>> {
    let lambda = point.pop().unwrap_or_default().max(0.0);
    let mut profile = Vec::from_iter(point.iter().map(|log| log.exp()));
    for range in ranges(values.sizes()) {
        normalize(&mut profile[range]);
    }
    let Some(found) = checker.logit_point(profile, lambda, control)? else {
        return Ok(None);
    };
    let answer = checker.logit_equilibrium(&found, control)?;
    Ok(answer.map(|answer| Fit {
        lambda: found.lambda,
        log_likelihood: dot(counts, &point),
        answer,
        samples: Vec::new(),
    }))
}

impl Peak {
    fn top(&self, logit: &Logit, weights: &[f64], control: &Control) -> Result<Vec<f64>> {
        let share = root(
            &|share| Ok(dot(weights, &self.at(logit, share, control)?.1)),
            0.0,
            1.0,
        )?;
        Ok(self.at(logit, share, control)?.0)
    }

    /// The point of the branch across from this share of the chord, and its tangent.
    fn at(&self, logit: &Logit, share: f64, control: &Control) -> Result<(Vec<f64>, Vec<f64>)> {
        let [from, to] = &self.ends;
        let chord = Vec::from_iter(from.iter().zip(to).map(|(from, to)| to - from));
        let guess = Vec::from_iter(
            from.iter()
                .zip(&chord)
                .map(|(from, step)| from + share * step),
        );
        let mut section = Section {
            logit,
            level: dot(&chord, &guess),
            normal: chord,
        };
        let point = NEWTON.solve(&mut section, guess, control)?.point;

        let lost = || Error::Failed("the logit branch has no tangent here".into());
        let factors = Lu::new(section.linearize(&point)?.jacobian, point.len()).ok_or_else(lost)?;
        let mut along = vec![0.0; point.len()];
        along[point.len() - 1] = 1.0;
        Ok((point, factors.solve(&along)))
    }
}

/// The equations of the branch, and that of a plane across it.
struct Section<'a> {
    logit: &'a Logit<'a>,
    normal: Vec<f64>,
    level: f64,
}

impl Equations for Section<'_> {
    fn linearize(&mut self, point: &[f64]) -> Result<Linearization> {
        let equations = point.len() - 1;
        let mut residual = vec![0.0; equations];
        let mut jacobian = vec![0.0; equations * point.len()];
        self.logit.evaluate(point, &mut residual, &mut jacobian);
        residual.push(dot(&self.normal, point) - self.level);
        jacobian.extend_from_slice(&self.normal);
        Ok(Linearization { residual, jacobian })
    }
}
