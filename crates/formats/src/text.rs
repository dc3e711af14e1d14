//! A file's bytes as text, whole or piece by piece.

use std::io::{self, BufRead, BufReader, Read};

use tspec_core::solve::Limit;

use super::FormatError;

/// Places in such a file fit in 32 bits.
const BYTES: Limit = Limit { counts: "bytes in a spec or a model's file", most: 1 << 30 };

/// Text in pieces that stay in the processor's cache.
pub struct Pieces<'s> {
    source: BufReader<Box<dyn Read + 's>>,
    piece: Vec<u8>,
    /// How many bytes came before `piece`.
    offset: usize,
    limit: Limit,
}

impl<'s> Pieces<'s> {
    const SIZE: u64 = 64 << 10;

    pub fn new(source: impl Read + 's) -> Self {
        Pieces::within(BYTES, source)
    }

    pub fn within(limit: Limit, source: impl Read + 's) -> Self {
        // The buffer only serves to finish a character: larger reads go past it.
        let source = BufReader::with_capacity(4, Box::new(source) as _);
        Pieces { source, piece: Vec::new(), offset: 0, limit }
    }

    pub fn whole(mut self) -> Result<String, FormatError> {
        let mut text = String::new();
        while self.append_to(&mut text)? {}
        Ok(text)
    }

    /// Adds the next piece, and tells whether there was one.
    pub fn append_to(&mut self, text: &mut String) -> Result<bool, FormatError> {
        self.offset += self.piece.len();
        self.piece.clear();
        self.source.by_ref().take(Self::SIZE).read_to_end(&mut self.piece)?;
        for _ in 0..3 {
            let &[rest @ 0x80..0xC0, ..] = self.source.fill_buf()? else { break };
            self.piece.push(rest);
            self.source.consume(1);
        }
        self.limit.admit(self.offset + self.piece.len())?;
        refuse_binary(&self.piece, self.offset)?;
        let piece = utf8(&self.piece, self.offset)?;
        text.try_reserve(piece.len()).map_err(io::Error::from)?;
        text.push_str(piece);
        Ok(!piece.is_empty())
    }
}

/// The first bytes of a file that is streamed, by which its layout is told.
pub fn sample(source: &mut impl Read, bytes: u64) -> Result<Vec<u8>, FormatError> {
    let mut sample = Vec::new();
    source.take(bytes).read_to_end(&mut sample)?;
    refuse_binary(&sample, 0).map(|()| sample)
}

/// `offset` is where the bytes stand in their file.
pub fn utf8(bytes: &[u8], offset: usize) -> Result<&str, FormatError> {
    let place = |error: std::str::Utf8Error| offset + error.valid_up_to();
    str::from_utf8(bytes).map_err(place).map_err(|at| FormatError::not_text(at..at + 1))
}

fn refuse_binary(bytes: &[u8], offset: usize) -> Result<(), FormatError> {
    // `.xlsx` and `.ods` are zip archives, and `.xls` has the other signature.
    if offset == 0 && matches!(bytes, [b'P', b'K', 3, 4, ..] | [0xD0, 0xCF, 0x11, 0xE0, ..]) {
        return Err(FormatError::new("it is a workbook or an archive, not text")
            .help("in a spreadsheet, save the sheet as CSV in UTF-8"));
    }
    let zero = memchr::memchr(0, bytes).map(|at| offset + at);
    zero.map_or(Ok(()), |at| Err(FormatError::not_text(at..at + 1)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_character_may_straddle_two_pieces() {
        for lead in 0..4 {
            let text = "a".repeat(lead) + &"😀".repeat(40_000);
            assert_eq!(Pieces::new(text.as_bytes()).whole(), Ok(text.clone()));
            let broken = Pieces::new(text.as_bytes().chain(&b"\xE9!"[..])).whole();
            assert_eq!(broken.unwrap_err().place, Some(text.len()..text.len() + 1));
        }
    }

    #[test]
    fn endless_text_is_refused() {
        let limit = Limit { counts: "bytes", most: 200_000 };
        assert_eq!(Pieces::within(limit, io::repeat(b' ')).whole(), Err(limit.into()));
    }
}
