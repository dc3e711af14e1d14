//! The sufficient condition for k-A-completeness of Vaandrager and Melse, "New Fault Domains for
//! Conformance Testing of Finite State Machines".
//!
//! A is a basis with a word for each state, and the strata F⁰, F¹, … are the words 1, 2, … inputs
//! beyond it. The condition asks that all up to Fᵏ is tested, that each word of Fᵏ is apart from
//! all of the basis but one, and that a word of Fᵏ and one of an earlier stratum are apart unless
//! they are apart from the same basis words. That is separation, plus the demand that an earlier
//! word be identified too if a word of Fᵏ has its state.

use fixedbitset::FixedBitSet;

use super::Question;
use super::apartness::Class;
use super::confusions::Confusions;
use super::guides::Guides;
use super::members::{Members, is_prefix_closed};
use super::separation::{Gap, Layers};
use super::sieve::Sieve;
use crate::Word;
use crate::pair::{Suite, Undecided};
use crate::solve::{Budget, Halt};
use crate::words::Words;

/// The first thing found that keeps a suite from meeting the condition.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shortfall {
    /// The condition is for total specifications.
    Partial,
    /// The basis needs a word for each of the minimal specification's states.
    BasisSize {
        states: usize,
    },
    /// A prefix of a basis word that is not one itself.
    MissingPrefix(Word),
    BasisNotApart([Word; 2]),
    Untested(Word),
    /// A word of Fᵏ with more than one candidate.
    Unidentified(Candidates),
    /// A word of Fᵏ and one of an earlier stratum, which have other candidates but are not apart.
    NotApart([Candidates; 2]),
}

/// A word, its stratum, and the basis words that it is not apart from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Candidates {
    pub word: Word,
    pub stratum: usize,
    pub basis_words: Vec<Word>,
}

/// Nothing if the condition holds. `access` is numbered like the suite.
pub fn shortfall(
    suite: &Suite,
    extra: usize,
    access: &Words,
    budget: &Budget,
) -> Result<Option<Shortfall>, Undecided> {
    let question = Question::new(suite, budget)?;
    let (observed, states) = (question.observed(), question.specification.state_count());
    let basis = Members::new(observed, access, states + 1, budget)?;
    if !question.specification.is_total() {
        return Ok(Some(Shortfall::Partial));
    } else if basis.count() != states {
        return Ok(Some(Shortfall::BasisSize { states }));
    } else if !is_prefix_closed(access) {
        let mut parents = access.iter().filter_map(|mut word| word.pop().map(|_| word));
        return Ok(parents.find(|parent| !access.contains(parent)).map(Shortfall::MissingPrefix));
    }
    let layers = Layers::new(observed, access, extra, budget)?;
    if let Some(Gap::Untested(word)) = layers.first_untested() {
        return Ok(Some(Shortfall::Untested(word.clone())));
    }
    let class = |word: &Word| observed.follow(observed.root(), word).expect("the word is tested");
    let classes = basis.classes();
    let mut confusions = Confusions::new(observed, classes.clone(), budget)?;
    for position in 0..states {
        if let Some(other) = confusions.before(position, budget)?.minimum() {
            return Ok(Some(Shortfall::BasisNotApart([basis.word(other), basis.word(position)])));
        }
    }

    let (mut guides, mut sieve) =
        (Guides::new(observed, budget)?, Sieve::new(classes.iter().copied()));
    let mut position_of = vec![0; states];
    classes.iter().enumerate().for_each(|(position, class)| position_of[class.state] = position);
    // The candidates besides its own state's.
    let mut rivals = |class: Class| -> Result<FixedBitSet, Halt> {
        let mut rivals = sieve.everyone();
        rivals.remove(position_of[class.state]);
        guides.sift(&mut sieve, class, &mut rivals, budget)?;
        sieve.sift(guides.observed(), class, &mut rivals, budget)?;
        Ok(rivals)
    };
    let describe = |word: Word, mut rivals: FixedBitSet| {
        rivals.insert(position_of[class(&word).state]);
        let beyond = (0..word.len()).filter(|&end| !access.contains(&word[..=end])).count();
        Candidates {
            stratum: beyond.saturating_sub(1),
            basis_words: rivals.ones().map(|position| basis.word(position)).collect(),
            word,
        }
    };
    if let Some(Gap::NotApart(last, earlier)) =
        layers.gaps(observed, budget)?.kept.into_iter().next()
    {
        let [own, others] = [rivals(class(&last))?, rivals(class(&earlier))?];
        let is_identified = own.is_clear();
        let last = describe(last, own);
        return Ok(Some(if is_identified {
            Shortfall::NotApart([last, describe(earlier, others)])
        } else {
            Shortfall::Unidentified(last)
        }));
    }
    let mut in_last_stratum = vec![None; states];
    layers
        .frontier
        .iter()
        .rev()
        .for_each(|&member| in_last_stratum[member.class.state] = Some(member));
    for &member in &layers.interior {
        let Some(last) = in_last_stratum[member.class.state] else { continue };
        if member.class != classes[position_of[member.class.state]]
            && let others = rivals(member.class)?
            && !others.is_clear()
        {
            let last = describe(layers.word(last), FixedBitSet::with_capacity(states));
            return Ok(Some(Shortfall::NotApart([last, describe(layers.word(member), others)])));
        }
    }
    Ok(None)
}
