//! The sufficient condition for k-A-completeness of Vaandrager and Melse, "New Fault Domains for
//! Conformance Testing of Finite State Machines" (2025).
//!
//! A is a basis with a word for each state, and the strata F⁰, F¹, … are the words 1, 2, … inputs
//! beyond it. The condition asks that all up to Fᵏ is tested, that each word of Fᵏ is apart from
//! all of the basis but one, and that a word of Fᵏ and one of an earlier stratum are apart unless
//! they are apart from the same basis words. That is separation, plus the demand that an earlier
//! word be identified too if a word of Fᵏ has its state.

use fixedbitset::FixedBitSet;

use super::Question;
use super::prove::likely_suffixes::LikelySuffixes;
use super::prove::separation::{Gap, Layers};
use super::prove::unseparated::Unseparated;
use super::prove::word_list::{WordList, is_prefix_closed};
use crate::pair::Suite;
use crate::solve::{Budget, Halt};
use crate::testing::{ApartnessIndex, Class, Observations};
use crate::words::Words;
use crate::{Error, Word};

/// The first thing found that keeps a suite from meeting the condition.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shortfall {
    /// The condition is for total, deterministic specifications.
    Loose,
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
) -> Result<Option<Shortfall>, Error> {
    let question = Question::new(suite, budget)?;
    let (expected, states) = (question.expected(), question.specification.state_count());
    let basis = WordList::new(expected, access, states + 1, budget)?;
    if !question.specification.is_total() || question.alternatives.is_some() {
        return Ok(Some(Shortfall::Loose));
    } else if basis.count() != states {
        return Ok(Some(Shortfall::BasisSize { states }));
    } else if !is_prefix_closed(access) {
        let mut parents = access.iter().filter_map(|mut word| word.pop().map(|_| word));
        return Ok(parents.find(|parent| !access.contains(parent)).map(Shortfall::MissingPrefix));
    }
    let layers = Layers::new(expected, access, extra, budget)?;
    if let Some(Gap::Untested(word)) = layers.first_untested() {
        return Ok(Some(Shortfall::Untested(word.clone())));
    }
    let class = |word: &Word| expected.follow(expected.root(), word).expect("the word is tested");
    let classes = basis.classes();
    let mut unseparated = Unseparated::new(expected, classes.clone(), budget)?;
    for position in 0..states {
        if let Some(other) = unseparated.before(position, budget)?.minimum() {
            return Ok(Some(Shortfall::BasisNotApart([basis.word(other), basis.word(position)])));
        }
    }

    let (mut likely, mut index) =
        (LikelySuffixes::new(expected, budget)?, ApartnessIndex::new(classes.iter().copied()));
    let mut position_of = vec![0; states];
    classes.iter().enumerate().for_each(|(position, class)| position_of[class.state] = position);
    // The candidates besides its own state's.
    let mut rivals = |class: Class| -> Result<FixedBitSet, Halt> {
        let mut rivals = index.all();
        rivals.remove(position_of[class.state]);
        likely.remove_some_apart(&mut index, class, &mut rivals, budget)?;
        index.remove_apart(likely.expected(), class, &mut rivals, budget)?;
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
        layers.gaps(expected, budget)?.kept.into_iter().next()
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
