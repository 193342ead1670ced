// A library whose code has drops on unwinding paths, matches, iterators and aggregates.
use std::collections::BTreeMap;

pub enum Token {
    Number(u128),
    Word(String),
    Gap,
}

pub fn tokens(text: &str) -> Vec<Token> {
    text.split(' ')
        .map(|word| match word.parse() {
            Ok(number) => Token::Number(number),
            Err(_) if word.is_empty() => Token::Gap,
            Err(_) => Token::Word(word.to_owned()),
        })
        .collect()
}

pub fn longest(counts: &BTreeMap<String, f32>) -> Option<(usize, f32)> {
    counts.iter().filter(|(_, count)| **count > 1.5).map(|(word, count)| (word.len(), *count)).max_by_key(|pair| pair.0)
}
