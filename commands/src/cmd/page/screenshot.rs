use std::path::PathBuf;

use reverie_core::event::ScreenshotSaved;
use reverie_driver::{Picture, PictureFormat};
use serde_json::json;

use super::prelude::*;
use crate::command::Done;
use crate::files::cannot;
use crate::session::Gate;

/// Save a picture of the page and print its path
///
/// Example: reverie screenshot checkout.png --full
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// Where to save it [default: in the run's folder]
    path: Option<PathBuf>,
    /// The path, as a flag
    #[arg(long, value_name = "PATH", conflicts_with = "path")]
    out: Option<PathBuf>,
    /// The whole page, not just what is in view
    #[arg(long)]
    full: bool,
    /// The kind of picture [default: by the path's ending, or png]
    #[arg(long, value_parser = ["png", "jpeg", "jpg"])]
    format: Option<String>,
    #[command(flatten)]
    page: PageFlags,
}

impl Command for Args {
    type Reply = Done;

    async fn run(self, cx: &Context) -> Result<Done> {
        let path = self.path.or(self.out).map(|path| cx.caller.cwd.join(path));
        let ending = path.as_ref().and_then(|path| Some(path.extension()?.to_str()?.to_lowercase()));
        let is_jpeg = matches!(self.format.or(ending).as_deref(), Some("jpeg" | "jpg"));
        let format = if is_jpeg { PictureFormat::Jpeg { quality: 85 } } else { PictureFormat::Png };
        let path = save(&self.page.gate(cx)?, Picture { format, full: self.full }, path).await?;
        Ok(Done::new(path.clone(), json!({ "path": path })))
    }
}

/// Returns where it was saved.
pub async fn save(gate: &Gate, picture: Picture, path: Option<PathBuf>) -> Result<String> {
    let bytes = gate.page_to_picture().await?.screenshot_without_overlay(picture).await?;
    let ending = if picture.format == PictureFormat::Png { "png" } else { "jpg" };
    let mut numbered = (1..).map(|n| gate.session.folder.join(format!("screenshot-{n:03}.{ending}")));
    let path = path.or_else(|| numbered.find(|path| !path.exists())).expect("numbers never run out");
    path.parent()
        .map_or(Ok(()), std::fs::create_dir_all)
        .and_then(|()| std::fs::write(&path, bytes))
        .map_err(cannot("write", &path))?;
    let path = path.display().to_string();
    gate.session.record(ScreenshotSaved { path: path.clone() }).await?;
    Ok(path)
}
