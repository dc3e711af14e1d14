use super::Halt;

/// How a search for the fewest, shortest, longest or cheapest thing ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Optimum<T> {
    /// Proved optimal.
    Exact(T),
    /// Proved not to exist.
    Impossible,
    /// Cut short. If the thing exists, its optimal objective is `lower` to `upper`, inclusive.
    Open { best: Option<T>, lower: u64, upper: Option<u64>, halt: Halt },
}

impl<T> Optimum<T> {
    pub fn try_map<U, E>(self, convert: impl FnOnce(T) -> Result<U, E>) -> Result<Optimum<U>, E> {
        Ok(match self {
            Optimum::Exact(found) => Optimum::Exact(convert(found)?),
            Optimum::Impossible => Optimum::Impossible,
            Optimum::Open { best, lower, upper, halt } => {
                Optimum::Open { best: best.map(convert).transpose()?, lower, upper, halt }
            }
        })
    }

    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Optimum<U> {
        let Ok(converted) = self.try_map(|found| Ok::<_, std::convert::Infallible>(convert(found)));
        converted
    }
}
