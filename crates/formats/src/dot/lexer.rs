use logos::{Lexer, Logos};

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r\n\f]+")]
#[logos(skip(r"(//|#)[^\r\n]*", allow_greedy = true))]
#[logos(skip r"/\*[^*]*\*+([^*/][^*]*\*+)*/")]
pub enum Token {
    #[regex(r"[A-Za-z0-9_\u{80}-\u{10FFFF}]+|-?[0-9]*\.[0-9]+|-[0-9]+|-?[0-9]+\.")]
    Name,
    #[token("\"", quoted)]
    Quoted,
    #[token("<", html)]
    Html,
    #[token("->")]
    Arrow,
    #[token("--")]
    Line,
    #[token("{")]
    OpenBrace,
    #[token("}")]
    CloseBrace,
    #[token("[")]
    OpenBracket,
    #[token("]")]
    CloseBracket,
    #[token(";")]
    Semicolon,
    #[token(",")]
    Comma,
    #[token("=")]
    Equals,
    #[token(":")]
    Colon,
    #[token("+")]
    Plus,
    Invalid,
    End,
}

fn quoted(lexer: &mut Lexer<Token>) -> bool {
    let rest = lexer.remainder().as_bytes();
    let mut from = 0;
    while let Some(found) = rest.get(from..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
        if rest[from + found] == b'"' {
            lexer.bump(from + found + 1);
            return true;
        }
        from += found + 2;
    }
    false
}

/// An HTML string runs to the `>` that matches its `<`.
fn html(lexer: &mut Lexer<Token>) -> bool {
    let rest = lexer.remainder().as_bytes();
    let mut depth = 1;
    let end = memchr::memchr2_iter(b'<', b'>', rest).find(|&at| {
        depth += if rest[at] == b'<' { 1 } else { -1 };
        depth == 0
    });
    end.inspect(|end| lexer.bump(end + 1)).is_some()
}
