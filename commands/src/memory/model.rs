//! The embedding model: where its files are, and turning texts into vectors.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use reverie_core::{Error, Result};
use reverie_projections::search::{DIMENSIONS, Meaning, Vector};
use rten::{RunOptions, ThreadPool};
use rten_tensor::NdTensor;
use rten_tensor::prelude::*;
use tokenizers::{EncodeOptions, Tokenizer, TruncationParams};

use crate::home::Home;
use crate::settings::Settings;

pub const WEIGHTS: &str = "onnx/model.onnx";
pub const TOKENIZER: &str = "tokenizer.json";
/// The length that the model was trained on.
const MAX_TOKENS: usize = 256;
/// Bounds the memory that one run takes.
const TOKENS_PER_RUN: usize = 512;
/// English has about four letters a token. Far fewer means that the words are being spelled out.
const FAMILIAR_LETTERS_PER_TOKEN: f32 = 2.8;

type Failure = Box<dyn std::error::Error + Send + Sync>;

/// The model as it is on disk.
#[derive(Clone, PartialEq)]
pub struct Files {
    weights: PathBuf,
    tokenizer: PathBuf,
    modified: SystemTime,
}

pub fn folder(settings: &Settings, home: &Home) -> Result<PathBuf> {
    Ok(settings.model_dir()?.unwrap_or_else(|| home.model()))
}

impl Files {
    pub fn find(folder: &Path) -> Option<Self> {
        let weights = [WEIGHTS, "model.onnx"].into_iter().map(|name| folder.join(name)).find(|path| path.is_file())?;
        let tokenizer = Some(folder.join(TOKENIZER)).filter(|path| path.is_file())?;
        Some(Self { modified: weights.metadata().ok()?.modified().ok()?, weights, tokenizer })
    }
}

pub struct Model {
    pub files: Files,
    /// The file that keeps its vectors.
    pub cache: PathBuf,
    network: rten::Model,
    tokenizer: Tokenizer,
}

impl Model {
    pub fn load(files: Files, home: &Home) -> Result<Self> {
        let load = || -> Result<Self, Failure> {
            let (hash, network, tokenizer) = std::thread::scope(|scope| {
                let network = scope.spawn(|| rten::Model::load_file(&files.weights));
                let hash = File::open(&files.weights)
                    .and_then(|file| Ok(blake3::Hasher::new().update_reader(file)?.finalize()));
                let tokenizer = tokenizers::from_file(&files.tokenizer);
                (hash, network.join(), tokenizer)
            });
            let (cache, network) = (home.vectors().join(&hash?.to_hex()[..16]), network.map_err(|_| "it is damaged")??);
            Ok(Self { files: files.clone(), cache, network, tokenizer: tokenizer? })
        };
        load().map_err(|failure| unusable(&files, &failure))
    }

    /// `None` for a query in a script that the model cannot read.
    pub fn understand(&self, query: &str) -> Result<Option<Meaning>> {
        let letters = query.chars().filter(|c| c.is_alphanumeric());
        let (latin, all) = (letters.clone().filter(|c| *c < '\u{250}').count(), letters.count());
        if latin * 2 <= all {
            return Ok(None);
        }
        let understand = || -> Result<_, Failure> {
            let tokens = self.tokens(query)?;
            let marks = query.chars().filter(char::is_ascii_punctuation).count();
            // The first and last token only frame the text.
            let is_familiar = all as f32 >= FAMILIAR_LETTERS_PER_TOKEN * tokens.len().saturating_sub(2 + marks) as f32;
            Ok(self.run(&[tokens], None)?.pop().map(|vector| Meaning { vector, is_familiar }))
        };
        understand().map_err(|failure| unusable(&self.files, &failure))
    }

    /// It is fastest for texts of one length. With no `threads` it takes every core.
    pub fn embed(&self, texts: &[&str], threads: Option<&Arc<ThreadPool>>) -> Result<Vec<Vector>> {
        let embed = || -> Result<_, Failure> {
            let tokens = texts.iter().map(|text| self.tokens(text)).collect::<Result<Vec<_>, _>>()?;
            let longest = tokens.iter().map(Vec::len).max().unwrap_or(1);
            let runs = tokens.chunks((TOKENS_PER_RUN / longest).max(1)).map(|batch| self.run(batch, threads));
            Ok(runs.collect::<Result<Vec<_>, _>>()?.concat())
        };
        embed().map_err(|failure| unusable(&self.files, &failure))
    }

    fn tokens(&self, text: &str) -> Result<Vec<u32>, Failure> {
        let mut truncation = TruncationParams::default();
        truncation.max_length = MAX_TOKENS;
        let options = EncodeOptions::default().without_padding().with_truncation(truncation);
        Ok(self.tokenizer.encode(text, &options).wait()?.first().ok_or("it gave no tokens")?.ids().to_vec())
    }

    /// The mean of each text's tokens, as the last layer has them.
    fn run(&self, batch: &[Vec<u32>], threads: Option<&Arc<ThreadPool>>) -> Result<Vec<Vector>, Failure> {
        let shape = [batch.len(), batch.iter().map(Vec::len).max().unwrap_or(0)];
        let input = |name: &str, value: fn(u32) -> i32| -> Result<_, Failure> {
            let tensor = NdTensor::from_fn(shape, |[text, at]| batch[text].get(at).map_or(0, |token| value(*token)));
            Ok((self.network.node_id(name)?, tensor.into()))
        };
        let inputs = vec![
            input("input_ids", |token| token as i32)?,
            input("attention_mask", |_| 1)?,
            input("token_type_ids", |_| 0)?,
        ];
        let mut options = RunOptions::default();
        options.thread_pool = threads.cloned();
        let [states] = self.network.run_n(inputs, [self.network.node_id("last_hidden_state")?], Some(options))?;
        let states: NdTensor<f32, 3> = states.try_into()?;
        if states.size(2) != DIMENSIONS {
            return Err(format!("it has {} dimensions and not {DIMENSIONS}", states.size(2)).into());
        }
        let states = states.into_data();
        let mean = |(tokens, states): (&Vec<u32>, &[f32])| {
            let rows = &states.as_chunks::<DIMENSIONS>().0[..tokens.len()];
            Vector::new(&std::array::from_fn(|dimension| rows.iter().map(|row| row[dimension]).sum()))
        };
        Ok(batch.iter().zip(states.chunks(shape[1] * DIMENSIONS)).map(mean).collect())
    }
}

fn unusable(files: &Files, failure: &Failure) -> Error {
    Error::failed(
        format!("the search model at {} cannot be used: {failure}", files.weights.display()),
        "reverie model fetch",
    )
}
