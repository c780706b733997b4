//! Data that a spec names by its URL and its SHA-256.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use ureq::tls::TlsConfig;

use crate::data;
use crate::disk_cache::DOWNLOADS;
use crate::files::unwritable;
use crate::work::Work;
use crate::{Error, Result};

/// A copy of the file: from the data folder if one is given, else from the cache, else downloaded.
pub fn fetch(url: &str, sha256: &str, work: &Work) -> Result<PathBuf> {
    let expected = sha256.to_lowercase();
    let check = |file: &Path, origin: &dyn std::fmt::Display| match data::sha256(file)? {
        found if found == expected => Ok(()),
        found => Err(Error::input(format!(
            "the SHA-256 of {origin} is {found}, not the one in the spec"
        ))
        .key("sha256")),
    };
    if let Some(folder) = &work.data_folder {
        let name = url
            .split(['?', '#'])
            .next()
            .and_then(|path| path.rsplit('/').next())
            .unwrap_or_default();
        let name = percent_encoding::percent_decode_str(name)
            .decode_utf8_lossy()
            .replace(['/', '\\'], "_");
        let found = data::files(folder, &format!("**/{}", glob::Pattern::escape(&name)));
        let missing =
            |_| Error::input(format!("there is no file {name} in {}", folder.display())).key("url");
        let file = found
            .map_err(missing)?
            .into_iter()
            .min_by_key(|file| file.components().count())
            .expect("some file was found");
        return check(&file, &file.display()).map(|()| file);
    }
    let no_cache = || Error::input("a download needs a cache folder").help("name one with --cache");
    let downloads = work.cache_folder().ok_or_else(no_cache)?.join(DOWNLOADS);
    let file = downloads.join(&expected);
    if check(&file, &url).is_err() {
        let mut draft =
            crate::files::draft_in(&downloads).map_err(|cause| unwritable(&downloads, cause))?;
        let offline = |cause| {
            Error::failure(format!("cannot download {url}: {cause}"))
                .help("without a network, put the file in a folder and name that with --data-dir")
        };
        download(url, &mut draft, work).map_err(offline)?;
        check(draft.path(), &url)?;
        draft.persist(&file).map_err(|cause| unwritable(&file, cause))?;
    }
    Ok(file)
}

fn download(url: &str, sink: &mut impl Write, work: &Work) -> io::Result<()> {
    let patience = Some(Duration::from_secs(60));
    #[expect(
        deprecated,
        reason = "ring has no post-quantum key exchange; the file's SHA-256 is checked"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(provider).build();
    let config = ureq::Agent::config_builder()
        .tls_config(tls)
        .timeout_connect(patience)
        .timeout_recv_response(patience);
    let request = config.build().new_agent().get(url);
    let body = request.call().map_err(io::Error::other)?.into_body();
    work.progress.begin("download", body.content_length().unwrap_or(0));
    let mut reader = body.into_reader();
    loop {
        match io::copy(&mut reader.by_ref().take(1 << 16), sink)? {
            0 => return Ok(()),
            bytes => work.progress.advance(bytes),
        }
    }
}
