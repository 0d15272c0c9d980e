//! A kernel's parameter: what an argument for it must be.

use std::ops::Range;
use std::sync::Arc;

use crate::driver::TENSOR_MAP_SIZE;
use crate::types::DataType;

#[derive(Clone, Debug, PartialEq)]
pub(in crate::kernel) struct Parameter {
    /// The type, as in "const float*".
    pub(in crate::kernel) name: String,
    /// 0 until it is known.
    pub(in crate::kernel) size: usize,
    pub(in crate::kernel) kind: Kind,
    /// The parts of a struct, a vector or an array, or of the one that a pointer or a view leads to.
    pub(in crate::kernel) composite: Option<Arc<Composite>>,
}

#[derive(Debug, PartialEq)]
pub(in crate::kernel) struct Composite {
    pub(in crate::kernel) size: usize,
    pub(in crate::kernel) parts: Parts,
}

#[derive(Debug, PartialEq)]
pub(in crate::kernel) enum Parts {
    /// Those of base classes and of anonymous unions are among them.
    Fields(Vec<Field>),
    Elements(Parameter),
    /// Two elements, for which a real number will do.
    Complex(Parameter),
}

#[derive(Clone, Debug, PartialEq)]
pub(in crate::kernel) struct Field {
    pub(in crate::kernel) name: String,
    pub(in crate::kernel) bits: Range<usize>,
    /// Whether it shares bits with another, in a union.
    pub(in crate::kernel) is_alternative: bool,
    pub(in crate::kernel) parameter: Parameter,
}

/// `cudagst::view<T, N>`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::kernel) struct View {
    pub(in crate::kernel) element: Pointee,
    /// 0 for a struct whose size is not known.
    pub(in crate::kernel) element_size: usize,
    pub(in crate::kernel) rank: usize,
}

impl View {
    pub(in crate::kernel) const MOST_AXES: usize = 8;

    /// As `view.h` lays it out.
    pub(super) fn size(&self) -> usize {
        (24 + 20 * self.rank).next_multiple_of(8)
    }
}

impl Field {
    pub(in crate::kernel) fn is_bit_field(&self) -> bool {
        self.bits.len() != 8 * self.parameter.size || !self.bits.start.is_multiple_of(8)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::kernel) enum Kind {
    Integer {
        min: i128,
        max: i128,
    },
    Float(DataType),
    Pointer(Pointee),
    View(View),
    Texture,
    Surface,
    Struct,
    /// A struct or an enum: a mangled name does not say which.
    Named,
    /// Nothing but the size is known.
    Untyped,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::kernel) struct Pointee {
    /// The tensors that it takes, or `None` for any. There are two since `float2` is also a complex number.
    pub(in crate::kernel) dtypes: Option<[DataType; 2]>,
    pub(in crate::kernel) alignment: u64,
    pub(in crate::kernel) writable: bool,
}

impl Pointee {
    #[inline(always)]
    pub(in crate::kernel) fn takes(&self, dtype: DataType) -> bool {
        self.dtypes.is_none_or(|[first, second]| dtype == first || dtype == second)
    }

    #[inline(always)]
    pub(in crate::kernel) fn is_aligned(&self, address: u64) -> bool {
        address & (self.alignment - 1) == 0
    }
}

/// What the compiler makes of the next two.
pub(in crate::kernel) const HANDLE: &str = "unsigned long long";
pub(in crate::kernel) const TEXTURE: &str = "cudaTextureObject_t";
pub(in crate::kernel) const SURFACE: &str = "cudaSurfaceObject_t";

impl Parameter {
    /// It takes no tensor, whose elements the kernel would read as the view's own fields.
    pub(super) fn pointer_to_view(name: String) -> Self {
        Self { name, size: 8, kind: Kind::Struct, composite: None }
    }

    pub(in crate::kernel) fn untyped(size: usize) -> Self {
        Self { name: format!("<{size} bytes>"), size, kind: Kind::Untyped, composite: None }
    }

    pub(super) fn named(name: &str) -> Self {
        Self { name: name.into(), size: 0, kind: Kind::Named, composite: None }
    }

    /// Whether a kernel may write to the memory that it leads to.
    #[inline(always)]
    pub(in crate::kernel) fn is_writable(&self) -> bool {
        !matches!(
            self.kind,
            Kind::Pointer(Pointee { writable: false, .. })
                | Kind::View(View { element: Pointee { writable: false, .. }, .. })
        )
    }

    /// Whether it is a `CUtensorMap`, or could be one for all that is known of it.
    pub(in crate::kernel) fn may_be_tensor_map(&self) -> bool {
        self.size == TENSOR_MAP_SIZE
            && (self.kind == Kind::Untyped || self.name.contains("TensorMap") || self.name.contains("CUtensorMap"))
    }

    /// Whether it is a texture or a surface, or could be one for all that its type says.
    pub(in crate::kernel) fn may_be_image(&self) -> bool {
        self.name == HANDLE || matches!(self.kind, Kind::Texture | Kind::Surface)
    }
}
