//! Generated values, dates and calculations.

use yam_formats::date_format::DateFormat;
use yam_formats::plan::step::{Arithmetic, Computation, DateShift, DateUnit, Operator, UniqueKind};
use yam_formats::plan::value::ValueRef;
use yam_formats::{Code, number};

use super::{Lowered, Lowering};
use crate::grammar::Part;

const LONGEST_SHIFT: u32 = 100_000;

impl Lowering<'_> {
    pub(super) fn computation(&self) -> Lowered<Computation> {
        Ok(match self.stated("from") {
            Some("unique") => Computation::Unique {
                kind: self.stated_as("unique", UniqueKind::parse)?,
                prefix: self.optional_value("prefix")?,
            },
            Some("today") => Computation::Today { shift: self.date_shift()?, format: self.date_format()? },
            Some("oneTimeCode") => Computation::OneTimeCode(self.value("seed")?),
            Some("calculation") => Computation::Arithmetic(self.arithmetic()?),
            _ => Computation::Copy(self.value("value")?),
        })
    }

    fn date_shift(&self) -> Lowered<Option<DateShift>> {
        let Some(forward) = self.stated("forward") else { return Ok(None) };
        let amount = self.count("amount", 0..=LONGEST_SHIFT)?;
        Ok(Some(DateShift { is_forward: forward == "true", amount, unit: self.stated_as("unit", DateUnit::parse)? }))
    }

    fn date_format(&self) -> Lowered<Option<DateFormat>> {
        let Some(part) = self.part("format") else { return Ok(None) };
        let malformed = |why| self.error(Code::Pattern, part, "this is not a date format").label(why).into();
        DateFormat::parse(&self.plain(part)).map(Some).map_err(malformed)
    }

    fn arithmetic(&self) -> Lowered<Arithmetic> {
        let mut operands = self.parts("operand").map(|part| self.operand(part));
        let first = operands.next().ok_or_else(|| self.missing("operand"))??;
        let operators = self.parts("operator").filter_map(|part| Operator::parse(self.inside(part)));
        let rest = operators.zip(operands).map(|(operator, operand)| Ok((operator, operand?)));
        let decimals = self.part("decimals").map(|_| self.whole_quantity("decimals")).transpose()?;
        Ok(Arithmetic { first, rest: rest.collect::<Lowered<_>>()?, decimals })
    }

    fn operand(&self, part: &Part) -> Lowered<ValueRef> {
        let operand = self.value_of(part)?;
        if operand.as_literal().is_some_and(|text| number::read(text).is_none()) {
            return Err(self.error(Code::NoMatch, part, "this is not a number").label("write it like 1200.50").into());
        }
        Ok(operand)
    }
}
