//! Run lengths, as boards and moves use them: `3r` is `rrr`, and `2(u2l)` is `ullull`.
//!
//! The size is worked out by arithmetic first, so a bomb is refused before any of it is allocated.

/// Deeper nesting than any encoder writes; it bounds the stack of open groups.
const MAX_DEPTH: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum RleError {
    #[error("a run length with nothing to repeat")]
    DanglingCount,
    #[error("a run length of 0")]
    ZeroCount,
    #[error("unbalanced parentheses")]
    Unbalanced,
    #[error("groups nested more than {MAX_DEPTH} deep")]
    TooDeep,
    #[error("too long once run lengths are expanded")]
    TooLong,
}

enum Token {
    Repeat(u64, char),
    Open(u64),
    Close,
}

fn for_each_token(
    text: &str,
    mut visit: impl FnMut(Token) -> Result<(), RleError>,
) -> Result<(), RleError> {
    let mut count = None::<u64>;
    for character in text.chars() {
        if let Some(digit) = character.to_digit(10) {
            let tens = count.unwrap_or(0).saturating_mul(10);
            count = Some(tens.saturating_add(digit.into()));
            continue;
        }
        visit(match (count.take(), character) {
            (Some(0), _) => return Err(RleError::ZeroCount),
            (Some(_), ')') => return Err(RleError::DanglingCount),
            (None, ')') => Token::Close,
            (count, '(') => Token::Open(count.unwrap_or(1)),
            (count, _) => Token::Repeat(count.unwrap_or(1), character),
        })?;
    }
    count.map_or(Ok(()), |_| Err(RleError::DanglingCount))
}

/// The number of characters that `text` stands for, or `u64::MAX` if there are more.
pub(super) fn expanded_length(text: &str) -> Result<u64, RleError> {
    expanded_sum(text, |_| 1)
}

/// As [`expanded_length`], with each character counted `weight` times.
pub(super) fn expanded_sum(text: &str, weight: impl Fn(char) -> u64) -> Result<u64, RleError> {
    let mut length = 0u64;
    let mut open_groups = Vec::new();
    for_each_token(text, |token| {
        match token {
            Token::Repeat(count, character) => {
                length = length.saturating_add(count.saturating_mul(weight(character)));
            }
            Token::Open(_) if open_groups.len() == MAX_DEPTH => return Err(RleError::TooDeep),
            Token::Open(count) => open_groups.push((std::mem::take(&mut length), count)),
            Token::Close => {
                let (before, count) = open_groups.pop().ok_or(RleError::Unbalanced)?;
                length = length.saturating_mul(count).saturating_add(before);
            }
        }
        Ok(())
    })?;
    if !open_groups.is_empty() {
        return Err(RleError::Unbalanced);
    }
    Ok(length)
}

/// The text that `text` stands for, if that has at most `limit` characters.
pub(super) fn expand(text: &str, limit: u64) -> Result<String, RleError> {
    let length = expanded_length(text)?;
    if length > limit {
        return Err(RleError::TooLong);
    }
    let mut expanded = String::with_capacity(length as usize);
    let mut open_groups = Vec::new();
    for_each_token(text, |token| {
        match token {
            Token::Repeat(count, character) => expanded.extend((0..count).map(|_| character)),
            Token::Open(count) => open_groups.push((expanded.len(), count)),
            Token::Close => {
                let (start, count) = open_groups.pop().ok_or(RleError::Unbalanced)?;
                let group = start..expanded.len();
                // An empty group passes the size check with any count.
                if !group.is_empty() {
                    (1..count).for_each(|_| expanded.extend_from_within(group.clone()));
                }
            }
        }
        Ok(())
    })?;
    Ok(expanded)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn groups_nest() {
        assert_eq!(expand("2(u2(2lr))d", 15).unwrap(), "ullrllrullrllrd");
        assert_eq!(expand("2(u2(2lr))d", 14), Err(RleError::TooLong));
    }

    #[test]
    fn bombs_cost_nothing() {
        let nested = format!("{}r{}", "99(".repeat(60), ")".repeat(60));
        assert_eq!(expand(&nested, 1 << 40), Err(RleError::TooLong));
        assert_eq!(expand(&"(".repeat(100), 9), Err(RleError::TooDeep));
        assert_eq!(expand("99999999999999999999999()r", 9).unwrap(), "r");
    }

    #[test]
    fn broken_syntax_is_named() {
        assert_eq!(expand("r3", 9), Err(RleError::DanglingCount));
        assert_eq!(expand("(r3)", 9), Err(RleError::DanglingCount));
        assert_eq!(expand("0r", 9), Err(RleError::ZeroCount));
        assert_eq!(expand("(r", 9), Err(RleError::Unbalanced));
        assert_eq!(expand("r)", 9), Err(RleError::Unbalanced));
    }
}
