//! Taking apart a value whose type is known.

macro_rules! unpack {
    ($value:expr, $variant:ident) => {
        match $value {
            $crate::value::Value::$variant(inner) => inner,
            other => {
                unreachable!("the type checker let {other:?} pass for a {}", stringify!($variant))
            }
        }
    };
}

pub(crate) use unpack;
