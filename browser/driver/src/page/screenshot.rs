//! Pictures of a tab.

use base64::prelude::*;
use reverie_core::Result;
use reverie_core::page::Rect;
use serde::{Deserialize, Serialize};

use super::Page;
use crate::cdp::page::{CaptureScreenshotFormat, CaptureScreenshotParams, GetLayoutMetricsParams, Viewport};
use crate::trouble::Trouble;

/// The browser cannot draw a taller picture in one piece, so a longer page is scaled down to fit.
const MAX_SIDE: f64 = 16_000.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PictureFormat {
    Png,
    Jpeg { quality: u8 },
}

#[derive(Clone, Copy)]
pub struct Picture {
    pub format: PictureFormat,
    /// The whole page, and not just what is in view.
    pub full: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metrics {
    css_content_size: Rect,
}

#[derive(Deserialize)]
struct Captured {
    data: String,
}

impl Page<'_> {
    pub async fn screenshot(&self, picture: Picture) -> Result<Vec<u8>> {
        self.top().await?;
        self.permit_picture()?;
        let (format, quality) = match picture.format {
            PictureFormat::Png => (CaptureScreenshotFormat::Png, None),
            PictureFormat::Jpeg { quality } => (CaptureScreenshotFormat::Jpeg, Some(quality.into())),
        };
        let mut capture = CaptureScreenshotParams {
            format: Some(format),
            quality,
            optimize_for_speed: Some(true),
            ..Default::default()
        };
        if picture.full {
            let Rect { x, y, width, height } =
                self.call(&GetLayoutMetricsParams::default()).await?.parse::<Metrics>()?.css_content_size;
            capture.clip = Some(Viewport { x, y, width, height, scale: (MAX_SIDE / width.max(height)).min(1.0) });
            capture.capture_beyond_viewport = Some(true);
        }
        let captured: Captured = self.call(&capture).await?.parse()?;
        // A person may have gone elsewhere meanwhile.
        self.permit_picture()?;
        Ok(BASE64_STANDARD.decode(captured.data).map_err(|error| Trouble::Protocol(error.to_string()))?)
    }
}
