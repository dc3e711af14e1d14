//! Text encodings.

use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;

/// Bytes as UTF-8, without a byte order mark. One for UTF-16 is followed.
pub fn decoded(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}
