//! Which outputs an observer can tell apart.

use super::bits::{self, BitMatrix};
use crate::{Idx, Output};

/// Which outputs an observer can tell apart. It need not be transitive. Outputs that it does not
/// list differ from all others, so the default is inequality.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Relation {
    apart: BitMatrix,
}

/// Why a table of outputs is not a relation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    ApartFromItself(Output),
    /// It tells the first from the second, but not the second from the first.
    OneWay(Output, Output),
}

impl Relation {
    pub fn new(apart: BitMatrix) -> Result<Relation, Flaw> {
        if let Some(output) = (0..apart.height()).find(|&output| bits::has(&apart[output], output))
        {
            return Err(Flaw::ApartFromItself(Output::new(output)));
        }
        let mirror = apart.transposed();
        for a in (0..apart.height()).filter(|&a| apart[a] != mirror[a]) {
            if let Some(b) = bits::ones(&apart[a]).find(|&b| !bits::has(&mirror[a], b)) {
                return Err(Flaw::OneWay(Output::new(a), Output::new(b)));
            }
        }
        let is_inequality =
            apart.rows().all(|row| bits::count_shared(row, row) + 1 == apart.width());
        Ok(if is_inequality { Relation::default() } else { Relation { apart } })
    }

    pub fn is_inequality(&self) -> bool {
        self.apart.height() == 0
    }

    #[inline]
    pub fn tells(&self, a: Output, b: Output) -> bool {
        if a.max(b).index() < self.apart.height() {
            bits::has(&self.apart[a.index()], b.index())
        } else {
            a != b
        }
    }

    /// Whether each output of one set can be told from each of the other.
    pub fn tells_all(&self, left: &[Output], right: &[Output]) -> bool {
        left.iter().all(|&a| right.iter().all(|&b| self.tells(a, b)))
    }
}
