//! The types in a built-in's signature.

/// A type that may depend on the arguments. The *subject* is the first behaviour given, or the
/// one that a suite, pair or domain is over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sig {
    Bool,
    Num,
    Symbol,
    /// One of the subject's.
    Input,
    Output,
    State,
    /// A symbol that need not be in any alphabet yet.
    NewSymbol,
    /// The least type that all arguments in its place fit.
    T,
    /// Like `T`, but compared with it, so a bare symbol must be in the same alphabet.
    SameT,
    Seq(&'static Sig),
    Set(&'static Sig),
    Machine,
    Lts,
    /// Over machines.
    Suite,
    Domain,
    /// The subject's kind of behaviour, which the ones below are over too.
    Behaviour,
    Test,
    Function,
    /// A function with the subject's inputs and these outputs.
    FunctionTo(&'static Sig),
    AnySuite,
    AnyDomain,
    Hypothesis,
    Pair,
    Criterion,
    /// Its source is the subject.
    Reduction,
    /// A test of the target of the reduction given.
    TargetTest,
    /// As a result: a domain that fits any functions.
    Functions,
    /// As a result: a machine that has the subject's inputs and more.
    Unfolded,
    /// As a result: a domain of transition systems.
    Systems,
    Report,
    Tree,
    /// As a result: a suite with the subject of the first argument that is one, if any is.
    Tied(&'static Sig),
    Lambda(&'static Sig, &'static Sig),
}

impl Sig {
    pub const WORD: Sig = Sig::Seq(&Sig::Input);
    pub const WORDS: Sig = Sig::Set(&Sig::WORD);
    pub const TESTS: Sig = Sig::Set(&Sig::Test);
    pub const TEST_SETS: Sig = Sig::Set(&Sig::TESTS);
}
