//! The bytes of one record: `lengths | check | envelope | salt | payload | chain`.

use std::ops::Range;

pub const MAX_PAYLOAD_BYTES: usize = 16 << 20;

pub(crate) type Chain = [u8; CHAIN_BYTES];
pub(crate) const CHAIN_BYTES: usize = 32;
const HEADER_BYTES: usize = 12;
const SALT_BYTES: usize = 16;

/// What a caller wants appended.
#[derive(Clone, Debug)]
pub struct Draft {
    /// `None` for a new event. One that comes from another log keeps its id.
    pub id: Option<u128>,
    pub time_ms: i64,
    pub stream: String,
    pub kind: String,
    pub version: u16,
    pub payload: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    pub seq: u64,
    pub id: u128,
    pub time_ms: i64,
    pub stream: String,
    pub kind: String,
    pub version: u16,
    /// `None` once erased.
    pub payload: Option<Vec<u8>>,
}

/// Frozen: a change to these fields is a new log format.
#[derive(bincode::Encode, bincode::BorrowDecode)]
pub(crate) struct Envelope<'a> {
    pub seq: u64,
    pub id: u128,
    pub time_ms: i64,
    pub stream: &'a str,
    pub kind: &'a str,
    pub version: u16,
    /// False on the last record of an atomic append.
    pub continues: bool,
    pub payload_hash: [u8; 32],
}

pub(crate) fn random_bytes() -> [u8; 16] {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).expect("the system has a random source");
    bytes
}

/// Appends the record to `out` and returns its link of the chain.
pub(crate) fn encode(record: &Record, continues: bool, previous: &Chain, out: &mut Vec<u8>) -> Chain {
    let body = match &record.payload {
        Some(payload) => [&random_bytes(), payload.as_slice()].concat(),
        None => vec![0; SALT_BYTES],
    };
    let envelope = Envelope {
        seq: record.seq,
        id: record.id,
        time_ms: record.time_ms,
        stream: &record.stream,
        kind: &record.kind,
        version: record.version,
        continues,
        payload_hash: if record.payload.is_some() { blake3::hash(&body).into() } else { [0; 32] },
    };
    let envelope = bincode::encode_to_vec(envelope, bincode::config::standard()).expect("an envelope encodes");
    let lengths = [(envelope.len() as u32).to_le_bytes(), (body.len() as u32).to_le_bytes()].concat();
    let chain = link(previous, &envelope);
    for part in [&lengths[..], &length_check(&lengths), &envelope, &body, &chain] {
        out.extend_from_slice(part);
    }
    chain
}

fn link(previous: &Chain, envelope: &[u8]) -> Chain {
    blake3::Hasher::new().update(previous).update(envelope).finalize().into()
}

/// Without this, a flipped bit in a length would look like a write that was cut short.
fn length_check(lengths: &[u8]) -> [u8; 4] {
    *blake3::hash(lengths).as_bytes().first_chunk().expect("a hash is longer than four bytes")
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Flaw {
    CutShort,
    Broken(&'static str),
}

impl Flaw {
    pub fn problem(self) -> &'static str {
        match self {
            Self::CutShort => "the record is cut short",
            Self::Broken(problem) => problem,
        }
    }
}

/// One record found in a run of bytes, not yet checked against the chain.
pub(crate) struct Frame<'a> {
    pub envelope: Envelope<'a>,
    pub body_range: Range<usize>,
    pub len: usize,
    pub chain: &'a Chain,
    envelope_bytes: &'a [u8],
    body: &'a [u8],
}

impl<'a> Frame<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Flaw> {
        let header = bytes.first_chunk::<HEADER_BYTES>().ok_or(Flaw::CutShort)?;
        if length_check(&header[..8]) != header[8..] {
            return Err(Flaw::Broken("the record's lengths fail their checksum"));
        }
        let length = |at: usize| u32::from_le_bytes(header[at..at + 4].try_into().expect("four bytes")) as usize;
        let body_start = HEADER_BYTES + length(0);
        let body_range = body_start..body_start + length(4);
        let chain = bytes.get(body_range.end..).and_then(<[u8]>::first_chunk).ok_or(Flaw::CutShort)?;
        let envelope_bytes = &bytes[HEADER_BYTES..body_start];
        let config = bincode::config::standard().with_limit::<{ 1 << 20 }>();
        let (envelope, _) = bincode::borrow_decode_from_slice(envelope_bytes, config)
            .map_err(|_| Flaw::Broken("the record's envelope cannot be read"))?;
        let (len, body) = (body_range.end + CHAIN_BYTES, &bytes[body_range.clone()]);
        Ok(Self { envelope, body_range, len, chain, envelope_bytes, body })
    }

    pub fn link_from(&self, previous: &Chain) -> Chain {
        link(previous, self.envelope_bytes)
    }

    /// The payload, unless it no longer matches its hash. That is damage, or else an erasure.
    pub fn payload(&self) -> Option<&'a [u8]> {
        self.body.get(SALT_BYTES..).filter(|_| blake3::hash(self.body) == self.envelope.payload_hash)
    }

    pub fn to_record(&self) -> Record {
        let Envelope { seq, id, time_ms, stream, kind, version, .. } = self.envelope;
        let payload = self.payload().map(<[u8]>::to_vec);
        Record { seq, id, time_ms, stream: stream.to_owned(), kind: kind.to_owned(), version, payload }
    }
}
