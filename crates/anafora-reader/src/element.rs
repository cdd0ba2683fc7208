//! XML elements whose names the format leaves open: properties, and whatever a tool has added.

use compact_str::CompactString;

/// Elements in order, such as an annotation's properties. A name may repeat, and an empty value differs from a
/// missing one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Elements(pub(crate) Vec<Element>);

impl Elements {
    /// The text of the first element called `name`.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.element(name).map(|element| element.text.as_str())
    }

    /// The text of every element called `name`.
    pub fn get_all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.iter().filter(move |(key, _)| *key == name).map(|(_, value)| value)
    }

    /// The first element called `name`.
    pub fn element(&self, name: &str) -> Option<&Element> {
        self.0.iter().find(|element| element.name == name)
    }

    /// The name and text of each element.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&str, &str)> + ExactSizeIterator + Clone {
        self.0.iter().map(|element| (element.name.as_str(), element.text.as_str()))
    }

    /// The elements themselves.
    pub fn as_slice(&self) -> &[Element] {
        &self.0
    }

    /// Adds an element of text after those that are there.
    pub fn push(&mut self, name: impl Into<CompactString>, value: impl Into<CompactString>) {
        self.0.push(Element::new(name, value));
    }

    /// Replaces the text of the first element called `name`, or adds such an element.
    pub fn set(&mut self, name: &str, value: impl Into<CompactString>) {
        match self.0.iter_mut().find(|element| element.name == name) {
            Some(element) => element.text = value.into(),
            None => self.push(name, value),
        }
    }

    /// Removes every element called `name`.
    pub fn remove(&mut self, name: &str) {
        self.0.retain(|element| element.name != name);
    }

    /// How many elements there are.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<E: Into<Element>> FromIterator<E> for Elements {
    fn from_iter<I: IntoIterator<Item = E>>(elements: I) -> Self {
        Self(elements.into_iter().map(Into::into).collect())
    }
}

impl<E: Into<Element>> Extend<E> for Elements {
    fn extend<I: IntoIterator<Item = E>>(&mut self, elements: I) {
        self.0.extend(elements.into_iter().map(Into::into));
    }
}

/// An XML element.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Element {
    /// The tag.
    pub name: CompactString,
    /// The text, exactly as written. In an element with children, it is all the text between them, trimmed.
    pub text: CompactString,
    /// Boxed because nearly every element is a plain property, which then takes half the memory.
    nested: Option<Box<Nested>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Nested {
    attributes: Vec<(CompactString, CompactString)>,
    children: Elements,
}

impl Element {
    /// An element that holds only text.
    pub fn new(name: impl Into<CompactString>, text: impl Into<CompactString>) -> Self {
        Self { name: name.into(), text: text.into(), nested: None }
    }

    /// Adds an attribute.
    #[must_use]
    pub fn with_attribute(mut self, name: impl Into<CompactString>, value: impl Into<CompactString>) -> Self {
        self.nested.get_or_insert_default().attributes.push((name.into(), value.into()));
        self
    }

    /// Adds a child.
    #[must_use]
    pub fn with_child(mut self, child: Element) -> Self {
        self.nested.get_or_insert_default().children.0.push(child);
        self
    }

    /// The name and value of each attribute.
    pub fn attributes(&self) -> impl Iterator<Item = (&str, &str)> {
        self.nested.iter().flat_map(|nested| &nested.attributes).map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// The child elements.
    pub fn children(&self) -> &Elements {
        static NONE: Elements = Elements(Vec::new());
        self.nested.as_ref().map_or(&NONE, |nested| &nested.children)
    }
}

impl<K: Into<CompactString>, V: Into<CompactString>> From<(K, V)> for Element {
    fn from((name, text): (K, V)) -> Self {
        Self::new(name, text)
    }
}

/// Attributes and loose text on the format's own elements, which Anafora never writes. Each is kept as a childless
/// element named after the one that had it, so that it can be written back.
pub(crate) type Strays = Elements;
