//! What a suite is about: candidates, the correct one among them, and verdicts on the two.

mod machines;

use std::fmt::{self, Debug};
use std::sync::Arc;

pub use machines::merging_words;
pub use machines::{Family, Misfit};
pub(crate) use machines::{is_near, is_output_variant};

use crate::solve::{Budget, Halt, Limit};

/// Something that answers tests.
pub trait Behaviour: Clone + Debug + Eq {
    /// A finite set of tests.
    type Tests: Clone + Debug + Eq;
    /// A set of candidates that is described, not listed.
    type Family: Clone + Debug + Eq;

    fn behaves_like(&self, other: &Self) -> Result<bool, Undecided>;

    /// Some families are defined by the specification, which then must be given.
    fn belongs_to(
        &self,
        family: &Self::Family,
        specification: Option<&Self>,
    ) -> Result<bool, Undecided>;
}

/// A set of candidates.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Domain<B, Family = <B as Behaviour>::Family> {
    Listed(Arc<[B]>),
    Described(Family),
    Satisfying(Predicate<B>),
    Union(Arc<[Self; 2]>),
    Intersection(Arc<[Self; 2]>),
    /// The members of the first that are not in the second.
    Without(Arc<[Self; 2]>),
}

/// The candidates for an implementation, and the specification that tells correct from faulty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pair<B: Behaviour> {
    pub candidates: Domain<B>,
    pub specification: B,
}

/// Tests, tied to the pair that they are about.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Suite<B: Behaviour> {
    pub pair: Arc<Pair<B>>,
    pub tests: B::Tests,
}

/// The answer to a claim. A failed search is never a proof, nor a failed proof a refutation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict<Proof, Witness, Progress> {
    Proved(Proof),
    Refuted(Witness),
    Unknown(Progress),
}

/// Why a question about a domain has no answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Undecided {
    Halted(Halt),
    /// The domain's description does not fit the candidate or the specification.
    Misfit(Misfit),
    /// A predicate failed, for this reason.
    Predicate(String),
}

impl From<Halt> for Undecided {
    fn from(halt: Halt) -> Self {
        Undecided::Halted(halt)
    }
}

impl From<Limit> for Undecided {
    fn from(limit: Limit) -> Self {
        Undecided::Halted(limit.into())
    }
}

type Test<B> = dyn Fn(&B, &Budget) -> Result<bool, Undecided> + Send + Sync;

/// A condition on candidates. Two are equal only if one is a clone of the other.
#[derive(Clone)]
pub struct Predicate<B>(pub Arc<Test<B>>);

impl<B> PartialEq for Predicate<B> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<B> Eq for Predicate<B> {}

impl<B> Debug for Predicate<B> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("Predicate")
    }
}

impl<B, Family> Domain<B, Family> {
    pub fn union(self, other: Self) -> Self {
        Domain::Union(Arc::new([self, other]))
    }

    pub fn intersection(self, other: Self) -> Self {
        Domain::Intersection(Arc::new([self, other]))
    }

    pub fn without(self, other: Self) -> Self {
        Domain::Without(Arc::new([self, other]))
    }

    /// Refuses a description so long that going through it, or just dropping it, is a problem.
    pub fn admit_size(&self) -> Result<(), Limit> {
        const PARTS: Limit = Limit { counts: "parts in the description of a domain", most: 1_000 };
        let (mut pending, mut parts) = (vec![self], 0);
        while let Some(domain) = pending.pop() {
            parts += 1;
            PARTS.admit(parts)?;
            if let Domain::Union(sides) | Domain::Intersection(sides) | Domain::Without(sides) =
                domain
            {
                pending.extend(&**sides);
            }
        }
        Ok(())
    }
}

impl<B: Behaviour> Domain<B> {
    pub fn contains(
        &self,
        candidate: &B,
        specification: Option<&B>,
        budget: &Budget,
    ) -> Result<bool, Undecided> {
        let has = |part: &Self| part.contains(candidate, specification, budget);
        budget.spend(1)?;
        Ok(match self {
            Domain::Listed(members) if members.contains(candidate) => true,
            Domain::Listed(members) => {
                for member in members.iter() {
                    budget.spend(1)?;
                    if candidate.behaves_like(member)? {
                        return Ok(true);
                    }
                }
                false
            }
            Domain::Described(family) => candidate.belongs_to(family, specification)?,
            Domain::Satisfying(predicate) => predicate.0(candidate, budget)?,
            Domain::Union(parts) => has(&parts[0])? || has(&parts[1])?,
            Domain::Intersection(parts) => has(&parts[0])? && has(&parts[1])?,
            Domain::Without(parts) => has(&parts[0])? && !has(&parts[1])?,
        })
    }
}

impl<B: Behaviour> Suite<B> {
    /// The same tests, for the candidates that are also in `domain`.
    pub fn under(&self, domain: Domain<B>) -> Suite<B> {
        let candidates = self.pair.candidates.clone().intersection(domain);
        let pair = Pair { candidates, specification: self.pair.specification.clone() };
        Suite { pair: Arc::new(pair), tests: self.tests.clone() }
    }
}
