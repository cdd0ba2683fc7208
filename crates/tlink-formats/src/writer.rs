//! Documents to a file or a folder.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;
use tlink_document::Document;

use crate::losses::Losses;
use crate::names::Distinct;
use crate::output::{Partial, WholeFile, is_stream, is_zipped};
use crate::{Error, Format, Loss, Result, WriteOptions, anafora, brat, json, validate, xmi};

/// Writes documents one at a time.
///
/// The output takes its name in [`finish`](Self::finish). A writer that is dropped before that leaves nothing behind.
pub struct Writer {
    out: PathBuf,
    sink: Sink,
    /// Where a folder grows, unless the caller sees to that.
    partial: Option<Partial>,
    losses: Losses,
}

/// What a writer did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Written {
    /// The number of documents.
    pub documents: usize,
    /// What the format could not hold.
    pub losses: Vec<Loss>,
    /// The documents that were in the folder before, and have not been replaced.
    pub older: usize,
}

enum Sink {
    /// With the file, unless they go to standard output or a device.
    Lines(BufWriter<Stream>, Option<WholeFile>),
    Folder {
        folder: PathBuf,
        names: Distinct,
        layout: Layout,
    },
}

enum Layout {
    Anafora(WriteOptions, anafora::Schema),
    Brat(brat::Configuration),
    Xmi(xmi::TypeSystem),
}

impl Layout {
    fn new(out: &Path, format: Format, options: &WriteOptions) -> Result<Self> {
        match format {
            Format::Anafora if !WriteOptions::is_annotator(&options.annotator) => {
                Err(Error::invalid(out, None, "an annotator's name is up to 32 letters, digits, - and _"))
            }
            Format::Anafora => Ok(Self::Anafora(options.clone(), Default::default())),
            Format::Brat => Ok(Self::Brat(Default::default())),
            Format::Xmi => Ok(Self::Xmi(Default::default())),
            Format::Jsonl | Format::Csv | Format::Text | Format::Parquet => Err(Error::NotWritable(format)),
        }
    }
}

impl Writer {
    /// Starts the output. JSON Lines go to a file, gzipped if its name ends in `.gz`, or for `-` to standard output.
    /// The other formats go to a folder.
    pub fn create(out: impl AsRef<Path>, format: Format, options: &WriteOptions) -> Result<Self> {
        let out = out.as_ref();
        if format == Format::Jsonl {
            return Self::lines(out, options);
        }
        let layout = Layout::new(out, format, options)?;
        let partial = Partial::create(out, true, options.force)?;
        partial.clear()?;
        fs::create_dir(partial.content()).map_err(Error::io(out))?;
        Ok(Self::folder(partial.content(), out, layout, Some(partial)))
    }

    /// Writes straight into an empty `folder`, which the caller will name `out`.
    #[doc(hidden)]
    pub fn into_folder(folder: &Path, out: &Path, format: Format, options: &WriteOptions) -> Result<Self> {
        Ok(Self::folder(folder.into(), out, Layout::new(out, format, options)?, None))
    }

    fn folder(folder: PathBuf, out: &Path, layout: Layout, partial: Option<Partial>) -> Self {
        let mut names = Distinct::default();
        if matches!(layout, Layout::Anafora(..)) {
            names.reserve_file(anafora::SCHEMA);
        }
        let sink = Sink::Folder { folder, names, layout };
        Self { out: out.into(), sink, partial, losses: Losses::default() }
    }

    fn lines(out: &Path, options: &WriteOptions) -> Result<Self> {
        let (file, whole): (Box<dyn Write + Send>, _) = if out == Path::new("-") {
            (Box::new(io::stdout()), None)
        } else if is_stream(out) {
            (Box::new(File::create(out).map_err(Error::io(out))?), None)
        } else {
            let whole = WholeFile::create(out, options.force)?;
            (Box::new(whole.handle()?), Some(whole))
        };
        let stream = if is_zipped(out) {
            Stream::Zipped(GzEncoder::new(file, Compression::default()))
        } else {
            Stream::Plain(file)
        };
        let sink = Sink::Lines(BufWriter::with_capacity(1 << 16, stream), whole);
        Ok(Self { out: out.into(), sink, partial: None, losses: Losses::default() })
    }

    /// Adds a document. Its spans must lie within its text and its links end on its entities, except that Anafora and
    /// JSON Lines take annotations with no text at all.
    pub fn write(&mut self, document: &Document) -> Result<()> {
        let needs_text = matches!(self.sink, Sink::Folder { layout: Layout::Brat(_) | Layout::Xmi(_), .. });
        let number = self.losses.document + 1;
        let unwritable = |fault| Error::invalid(&self.out, None, format!("cannot write document {number}: {fault}"));
        validate::fault(document, needs_text).map(unwritable).map_or(Ok(()), Err)?;
        let losses = &mut self.losses;
        losses.document = number;
        match &mut self.sink {
            Sink::Lines(stream, _) => json::write(document, stream).map_err(Error::io(&self.out))?,
            Sink::Folder { folder, names, layout } => {
                let name = names.claim_file(&document.id, losses);
                let is_unread = document.date_order.is_some() && document.entities.is_empty();
                losses.add_if(
                    is_unread,
                    "only JSON Lines holds the order of day and month: give --date-order again later",
                );
                let is_dated = document.entities.iter().any(|entity| entity.anchors.is_some());
                losses
                    .add_if(is_dated, "only JSON Lines holds the anchors that date events: rules will date them again");
                match layout {
                    Layout::Anafora(options, schema) => {
                        let folder = folder.join(&name);
                        fs::create_dir(&folder).map_err(Error::io(&folder))?;
                        let xml = anafora::write(document, &name, options, schema, losses)
                            .map_err(|fault| unwritable(fault.to_string()))?;
                        save(&folder, &anafora::file_name(&name, &options.annotator), &xml)?;
                        // An empty file would pass for the text that these annotations lack.
                        if !document.text.is_empty() || validate::fault(document, true).is_none() {
                            save(&folder, &name, &anafora::text(document, options))?;
                        }
                    }
                    Layout::Brat(configuration) => {
                        save(folder, &format!("{name}.ann"), &brat::write(document, configuration, losses))?;
                        save(folder, &format!("{name}.txt"), &document.text)?;
                        brat::sidecar::write(document)
                            .map(|own| save(folder, &format!("{name}.ini"), &own))
                            .transpose()?;
                    }
                    Layout::Xmi(types) => save(folder, &format!("{name}.xmi"), &xmi::write(document, types, losses))?,
                }
            }
        }
        Ok(())
    }

    /// Completes the output and gives it its name.
    pub fn finish(self) -> Result<Written> {
        match self.sink {
            Sink::Lines(stream, whole) => {
                stream.into_inner().map_err(io::Error::from).and_then(Stream::finish).map_err(Error::io(&self.out))?;
                whole.map(WholeFile::finish).transpose()?;
            }
            Sink::Folder { folder, layout, .. } => match layout {
                // With no document's folder beside it, anaforatools would take the schema for annotations.
                Layout::Anafora(..) if self.losses.document == 0 => {}
                Layout::Anafora(_, schema) => save(&folder, anafora::SCHEMA, &schema.finish())?,
                Layout::Brat(configuration) => save(&folder, "annotation.conf", &configuration.finish())?,
                Layout::Xmi(types) => save(&folder, "TypeSystem.xml", &types.to_xml())?,
            },
        }
        let older = self.partial.map(Partial::finish).transpose()?.unwrap_or_default();
        Ok(Written { documents: self.losses.document, losses: self.losses.list, older })
    }
}

/// A document as a line of JSON Lines.
pub fn json_line(document: &Document) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    json::write(document, &mut line).map(|()| line)
}

/// Never overwrites, in case the file system takes two names for one, as macOS does with accents.
fn save(folder: &Path, name: &str, content: &str) -> Result<()> {
    let path = folder.join(name);
    File::create_new(&path).and_then(|mut file| file.write_all(content.as_bytes())).map_err(Error::io(&path))
}

enum Stream {
    Plain(Box<dyn Write + Send>),
    Zipped(GzEncoder<Box<dyn Write + Send>>),
}

impl Stream {
    fn inner(&mut self) -> &mut dyn Write {
        match self {
            Self::Plain(file) => file,
            Self::Zipped(encoder) => encoder,
        }
    }

    fn finish(self) -> io::Result<()> {
        match self {
            Self::Plain(mut file) => file.flush(),
            Self::Zipped(encoder) => encoder.finish()?.flush(),
        }
    }
}

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.inner().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner().flush()
    }
}
