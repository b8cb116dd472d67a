use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use reverie_core::{Error, Result};
use serde_json::json;

use crate::client::Client;
use crate::command::{Done, Reply};
use crate::files::cannot;
use crate::memory::model::{self, TOKENIZER, WEIGHTS};
use crate::project;
use crate::protocol::Output;
use crate::settings::Settings;

const HUB: &str = "https://huggingface.co";
/// The ONNX copy of sentence-transformers/all-MiniLM-L6-v2.
const NAME: &str = "Xenova/all-MiniLM-L6-v2";
/// Each file, with its size and blake3 hash. The weights come last, as they are what makes the model count as present.
const FILES: [(&str, u64, &str); 2] = [
    (TOKENIZER, 711_661, "43e7f76ab347da19c09233073ccddd0e4d07eb8070ced05f89569bc43a1bad9e"),
    (WEIGHTS, 90_387_606, "60ffc732bc462dde10090e5c5aed6495c90b423d9a5a8713cb1b4b45cc7a4977"),
];
const PATIENCE: Duration = Duration::from_secs(120);

/// Manage the model that lets `recall` search by meaning
///
/// Example: reverie model fetch
#[derive(clap::Subcommand)]
pub enum Command {
    /// Download all-MiniLM-L6-v2 (91 MB) from Hugging Face, or from $HF_ENDPOINT
    ///
    /// Example: reverie model fetch
    Fetch,
}

impl Command {
    pub fn run(self, client: &Client) -> Result<Output> {
        let (folder, downloaded) = fetch(client)?;
        let text = format!("the search model is in {}", folder.display());
        Ok(Done::new(text, json!({ "path": folder, "downloaded_bytes": downloaded })).render(client.caller.json))
    }
}

fn folder(Client { home, caller }: &Client) -> Result<PathBuf> {
    model::folder(&Settings::load(caller, &project::root(&caller.cwd))?, home)
}

pub fn is_present(client: &Client) -> bool {
    folder(client).is_ok_and(|folder| model::Files::find(&folder).is_some())
}

/// The model's folder, and how many bytes had to be downloaded.
pub fn fetch(client: &Client) -> Result<(PathBuf, u64)> {
    let (Client { home, caller }, folder) = (client, folder(client)?);
    let hub = caller.var("HF_ENDPOINT").unwrap_or(HUB).trim_end_matches('/');
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(cannot("use", &folder))?;
    home.create()?;
    let mut downloaded = 0;
    for (name, size, hash) in FILES {
        let path = folder.join(name);
        match File::open(&path).and_then(|file| Ok(blake3::Hasher::new().update_reader(file)?.finalize())) {
            Ok(found) if found.to_hex().as_str() == hash => continue,
            Ok(_) if folder != home.model() => {
                let message = format!("{} is some other file, in a folder that you chose", path.display());
                return Err(Error::refused(message, "remove it, or unset model_dir"));
            }
            _ => runtime.block_on(download(&format!("{hub}/{NAME}/resolve/main/{name}"), &path, size, hash))?,
        }
        downloaded += size;
    }
    Ok((folder, downloaded))
}

/// The file appears only once it is whole and right.
async fn download(url: &str, path: &Path, size: u64, hash: &str) -> Result<()> {
    let failed = |why: &dyn std::fmt::Display| {
        let hint = format!(
            "try again, or put {WEIGHTS} and {TOKENIZER} of {NAME} in a folder and set REVERIE_MODEL_DIR to it"
        );
        Error::failed(format!("cannot download {url}: {why}"), hint)
    };
    let unreachable = |error: reqwest::Error| {
        let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
        failed(&causes.last().expect("it starts with the error"))
    };
    let folder = path.parent().expect("the file is in a folder");
    let mut file = fs::create_dir_all(folder)
        .and_then(|()| tempfile::NamedTempFile::new_in(folder))
        .map_err(cannot("write", path))?;
    let client =
        reqwest::Client::builder().connect_timeout(PATIENCE).read_timeout(PATIENCE).build().map_err(unreachable)?;
    let mut response =
        client.get(url).send().await.and_then(reqwest::Response::error_for_status).map_err(unreachable)?;
    let style = ProgressStyle::with_template("{bar:40} {bytes}/{total_bytes}, {eta} left").expect("a valid template");
    let (bar, mut hasher) = (ProgressBar::new(size).with_style(style), blake3::Hasher::new());
    while let Some(chunk) = response.chunk().await.map_err(unreachable)?.filter(|_| hasher.count() <= size) {
        file.write_all(&chunk).map_err(cannot("write", path))?;
        bar.set_position(hasher.update(&chunk).count());
    }
    bar.finish_and_clear();
    if hasher.finalize().to_hex().as_str() != hash {
        return Err(failed(&"what came is not the file that was expected"));
    }
    file.as_file().sync_all().and_then(|()| Ok(file.persist(path)?)).map(drop).map_err(cannot("write", path))
}
