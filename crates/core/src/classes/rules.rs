//! The classifier. Its rules read what is known of a pair's candidates, never their family's name.

use Class::*;
use Fact::*;
use Statement::{Given, In, Outside};

/// Definitions 5 and 7 of Rodríguez, Llana and Rabanal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    I,
    II,
    III,
    IV,
    V,
}

/// What a family can establish about a pair, once it has checked its side conditions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fact {
    Finite,
    /// Finite or countably infinite.
    Countable,
    Uncountable,
    /// Some finite suite is complete.
    FiniteSuite,
    /// Some countable suite is complete.
    CountableSuite,
    /// Some test tells each correct candidate from each faulty one.
    Separated,
    /// No test tells some correct candidate from some faulty one.
    Twins,
    /// Each finite suite misses a faulty candidate.
    Escaping,
    /// One test catches infinitely many candidates.
    Crowd,
    /// Infinitely many candidates are faulty, and each test tells only finitely many of them from
    /// the one specification.
    Sparse,
    /// Of some uncountably many faulty candidates, each test catches only countably many.
    Isolated,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Statement {
    Given(Fact),
    In(Class),
    Outside(Class),
}

#[derive(Debug, PartialEq, Eq)]
pub struct Rule {
    pub premises: &'static [Statement],
    pub conclusion: Statement,
    /// Where the testability paper has it, or else its reason.
    pub source: &'static str,
}

/// How a pair's membership of a class follows from its facts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Derivation {
    pub is_member: bool,
    /// The positions of the facts that it rests on.
    pub facts: Vec<usize>,
    /// Each after those that give its premises.
    pub rules: Vec<&'static Rule>,
}

const fn rule(premises: &'static [Statement], conclusion: Statement, source: &'static str) -> Rule {
    Rule { premises, conclusion, source }
}

static RULES: &[Rule] = &[
    rule(&[], In(V), "Definition 5"),
    rule(&[Given(FiniteSuite)], In(I), "Definition 5"),
    rule(&[Given(CountableSuite)], In(III), "Definition 5"),
    rule(&[Given(Separated)], In(IV), "Definition 5"),
    rule(&[Given(Twins)], Outside(IV), "Lemma 1 (a)"),
    rule(&[Given(Escaping)], Outside(I), "Lemma 1 (b)"),
    rule(&[Given(Finite), In(IV)], In(I), "Lemma 1 (c)"),
    rule(&[Given(Finite)], Given(Countable), "a finite set is countable"),
    rule(&[In(I)], In(III), "a finite suite is countable"),
    rule(&[In(III)], In(IV), "Definition 5"),
    rule(&[Given(Countable), In(IV)], In(III), "one test for each of countably many pairs"),
    rule(&[Outside(IV)], Outside(III), "Definition 5"),
    rule(&[Outside(III)], Outside(I), "a finite suite is countable"),
    rule(&[Given(Isolated)], Outside(III), "countably many tests catch countably many"),
    rule(&[Given(Countable), In(I)], In(II), "a complete suite has rate 1 on every chain"),
    rule(&[Given(Countable), Given(Crowd)], In(II), "a chain can favour what that test catches"),
    rule(&[Given(Sparse)], Outside(II), "a finite suite's rate tends to 0 on every chain"),
    rule(&[Given(Uncountable)], Outside(II), "a chain of finite sets has a countable union"),
    rule(&[Given(Finite), Outside(I)], Outside(II), "every chain ends in the whole set"),
    rule(&[Given(Countable), Outside(II)], Outside(I), "a complete suite would have rate 1"),
];

/// A shortest derivation, or nothing if no rule applies.
///
/// # Panics
/// If the facts contradict each other: a family has a bug, and no verdict may come of it.
pub fn classify(facts: &[Fact], class: Class) -> Option<Derivation> {
    let mut known: Vec<(Statement, Option<&Rule>)> =
        facts.iter().map(|&fact| (Given(fact), None)).collect();
    let position = |known: &[(Statement, _)], wanted: Statement| {
        known.iter().position(|entry| entry.0 == wanted)
    };
    loop {
        let applies = |rule: &&Rule| {
            position(&known, rule.conclusion).is_none()
                && rule.premises.iter().all(|&premise| position(&known, premise).is_some())
        };
        let round: Vec<&Rule> = RULES.iter().filter(applies).collect();
        if round.is_empty() {
            break;
        }
        known.extend(round.into_iter().map(|rule| (rule.conclusion, Some(rule))));
    }
    let [member, outsider] = [In(class), Outside(class)].map(|goal| position(&known, goal));
    assert!(member.is_none() || outsider.is_none(), "the facts {facts:?} contradict each other");

    let mut needed = vec![false; known.len()];
    needed[member.or(outsider)?] = true;
    for (index, (_, rule)) in known.iter().enumerate().rev() {
        for &premise in rule.iter().flat_map(|rule| rule.premises) {
            needed[position(&known, premise)?] |= needed[index];
        }
    }
    Some(Derivation {
        is_member: member.is_some(),
        facts: (0..facts.len()).filter(|&index| needed[index]).collect(),
        rules: known
            .iter()
            .zip(needed)
            .filter_map(|(entry, used)| entry.1.filter(|_| used))
            .collect(),
    })
}

/// What holds of the union of some sets of candidates, given what holds of each. `each` is the
/// reason for a fact that needs them all.
pub fn facts_of_union<R: Clone>(mut parts: Vec<Vec<(Fact, R)>>, each: R) -> Vec<(Fact, R)> {
    if parts.len() == 1 {
        return parts.swap_remove(0);
    }
    let known: Vec<Vec<Fact>> =
        parts.iter().map(|part| part.iter().map(|entry| entry.0).collect()).collect();
    let all_have =
        |facts: &[Fact]| known.iter().all(|own| own.iter().any(|fact| facts.contains(fact)));
    let all_in =
        |class| known.iter().all(|own| classify(own, class).is_some_and(|found| found.is_member));
    let shared = [
        (Finite, all_have(&[Finite])),
        (Countable, all_have(&[Finite, Countable])),
        (FiniteSuite, all_in(I)),
        (CountableSuite, all_in(III)),
        (Separated, all_in(IV)),
    ];
    let shared = shared.into_iter().filter(|entry| entry.1).map(|entry| (entry.0, each.clone()));
    let spreads =
        |fact: Fact| !fact.is_inherited() && (fact != Sparse || all_have(&[Sparse, Finite]));
    shared.chain(parts.into_iter().flatten().filter(|entry| spreads(entry.0))).collect()
}

impl Fact {
    /// Whether it holds for any fewer candidates. The others hold for any more, except `Sparse`.
    pub fn is_inherited(self) -> bool {
        match self {
            Finite | Countable | FiniteSuite | CountableSuite | Separated => true,
            Uncountable | Twins | Escaping | Crowd | Sparse | Isolated => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdicts(facts: &[Fact]) -> [Option<bool>; 5] {
        [I, II, III, IV, V].map(|class| classify(facts, class).map(|found| found.is_member))
    }

    #[test]
    fn class_two_is_not_between_one_and_three() {
        assert_eq!(
            verdicts(&[Countable, Twins, Crowd]),
            [false, true, false, false, true].map(Some)
        );
        assert_eq!(
            verdicts(&[Uncountable, FiniteSuite]),
            [true, false, true, true, true].map(Some)
        );
    }

    #[test]
    fn a_missing_fact_decides_nothing() {
        assert_eq!(
            verdicts(&[Countable, Separated]),
            [None, None, Some(true), Some(true), Some(true)]
        );
    }

    #[test]
    fn a_derivation_keeps_only_what_it_uses() {
        let found = classify(&[Crowd, Separated, Escaping, Countable], III).unwrap();
        assert_eq!(found.facts, [1, 3]);
        let conclusions: Vec<_> = found.rules.iter().map(|rule| rule.conclusion).collect();
        assert_eq!(conclusions, [In(IV), In(III)]);
    }
}
