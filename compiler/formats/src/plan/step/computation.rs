//! Values that a step makes by itself, without the application.

use crate::date_format::DateFormat;
use crate::plan::value::ValueRef;
use crate::spelled;

#[derive(Clone, Debug, PartialEq)]
pub enum Computation {
    Unique {
        kind: UniqueKind,
        prefix: Option<ValueRef>,
    },
    Today {
        shift: Option<DateShift>,
        format: Option<DateFormat>,
    },
    /// From this base32 seed.
    OneTimeCode(ValueRef),
    Arithmetic(Arithmetic),
    Copy(ValueRef),
}

spelled! {
    UniqueKind { Name = "name", Email = "email", Number = "number", Uuid = "uuid" }
}

#[derive(Clone, Debug, PartialEq)]
pub struct DateShift {
    pub is_forward: bool,
    pub amount: ValueRef,
    pub unit: DateUnit,
}

spelled! {
    DateUnit { Days = "days", Weeks = "weeks", Months = "months", Years = "years" }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Arithmetic {
    pub first: ValueRef,
    pub rest: Vec<(Operator, ValueRef)>,
    /// How many decimals the result is rounded to.
    pub decimals: Option<u32>,
}

spelled! {
    Operator { Plus = "plus", Minus = "minus", Times = "times", Over = "over" }
}

impl Computation {
    pub(super) fn values_mut(&mut self) -> Vec<&mut ValueRef> {
        match self {
            Self::Unique { prefix, .. } => prefix.iter_mut().collect(),
            Self::Today { shift, .. } => shift.iter_mut().map(|shift| &mut shift.amount).collect(),
            Self::OneTimeCode(value) | Self::Copy(value) => vec![value],
            Self::Arithmetic(Arithmetic { first, rest, .. }) => {
                [first].into_iter().chain(rest.iter_mut().map(|(_, operand)| operand)).collect()
            }
        }
    }
}
