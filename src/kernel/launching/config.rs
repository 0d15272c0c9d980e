use crate::driver::Geometry;
use crate::ffi::boxed;
use crate::types::{Result, ensure};

const ELEMENT_BLOCK: u32 = 256;
/// The longest grid of every GPU that CUDA 12 supports.
const MOST_BLOCKS: u32 = i32::MAX as u32;

boxed! {
    /// The shape of a launch. It never changes: the `with_` methods return a changed copy.
    #[derive(Clone)]
    pub struct LaunchConfig {
        geometry: Geometry,
        // Set by `for_elements`, which leaves the block's size to the kernel.
        elements: Option<u64>,
    }
}

fn dimensions(given: &[u32], what: &str) -> Result<[u32; 3]> {
    ensure!((1..=3).contains(&given.len()), INVALID_VALUE, "the {what} has {} dimensions, not 1 to 3", given.len());
    ensure!(
        !given.contains(&0),
        INVALID_VALUE,
        "the {what} {given:?} is empty; for a count that may be 0, use for_elements()"
    );
    Ok([0, 1, 2].map(|axis| given.get(axis).copied().unwrap_or(1)))
}

fn blocks_for(elements: u64, block: u32) -> Result<u32> {
    let blocks = elements.div_ceil(block.into());
    ensure!(
        blocks <= u64::from(MOST_BLOCKS),
        INVALID_VALUE,
        "{elements} elements need more than {MOST_BLOCKS} blocks of {block}"
    );
    Ok(blocks as u32)
}

impl LaunchConfig {
    fn plain(grid: [u32; 3], block: [u32; 3], elements: Option<u64>) -> Self {
        Self { geometry: Geometry { grid, block, ..Geometry::new(1, 1) }, elements }
    }

    /// The geometry for a kernel whose blocks can have `max_threads`.
    #[inline]
    pub(in crate::kernel) fn geometry(&self, max_threads: u32) -> Result<Geometry> {
        match self.elements {
            Some(elements) if max_threads < ELEMENT_BLOCK => Ok(Geometry {
                grid: [blocks_for(elements, max_threads)?, 1, 1],
                block: [max_threads, 1, 1],
                ..self.geometry
            }),
            _ => Ok(self.geometry),
        }
    }

    /// A grid of blocks and a block of threads, each of 1 to 3 dimensions.
    ///
    /// @grid: the blocks along x, and then y and z if there are any
    /// @block: the threads of a block along x, and then y and z if there are any
    pub fn new(grid: &[u32], block: &[u32]) -> Result<Self> {
        Ok(Self::plain(dimensions(grid, "grid")?, dimensions(block, "block")?, None))
    }

    /// At least `count` threads along x, so the kernel must check its index. With 0, nothing is launched.
    ///
    /// A block has 256 threads, or fewer for a kernel that cannot have so many.
    ///
    /// @count: how many threads are needed
    /// Returns: the new configuration
    pub fn for_elements(count: u64) -> Result<Self> {
        Ok(Self::plain([blocks_for(count, ELEMENT_BLOCK)?, 1, 1], [ELEMENT_BLOCK, 1, 1], Some(count)))
    }

    /// A copy that gives each block `size` bytes of dynamic shared memory. More than 48 KiB needs no further step.
    ///
    /// @size: the bytes for each block
    /// Returns: a copy that gives each block `size` bytes of dynamic shared memory
    pub fn with_shared_memory(&self, size: u64) -> Result<Self> {
        ensure!(u32::try_from(size).is_ok(), INVALID_VALUE, "{size} bytes are more shared memory than any GPU has");
        Ok(Self { geometry: Geometry { shared_memory: size as u32, ..self.geometry }, ..*self })
    }

    /// @cooperative: whether all blocks must run at once
    /// Returns: a copy whose blocks all run at once, or need not, so that the kernel can synchronize its grid
    pub fn with_cooperative(&self, cooperative: bool) -> Self {
        Self { geometry: Geometry { cooperative, ..self.geometry }, ..*self }
    }

    /// A copy whose kernel may start while the kernel ahead of it is ending, which is programmatic dependent launch.
    ///
    /// The kernel calls `cudagst::wait_for_previous()` of `<cudagst/dependent.h>` before it touches memory. One that
    /// never waits is launched in the usual way, and so is any before sm_90 or CUDA 12.3.
    ///
    /// @dependent: whether it may start early
    /// Returns: the changed copy
    pub fn with_dependent_launch(&self, dependent: bool) -> Self {
        Self { geometry: Geometry { dependent, ..self.geometry }, ..*self }
    }

    /// A copy that has a priority of its own, in place of its stream's. Running blocks are not stopped for it.
    ///
    /// @priority: one of a stream's priorities; a lower number is more urgent
    /// Returns: the changed copy
    pub fn with_priority(&self, priority: i32) -> Self {
        Self { geometry: Geometry { priority: Some(priority), ..self.geometry }, ..*self }
    }

    /// A copy whose blocks form clusters of this shape, which must divide the grid. It needs sm_90 or later.
    ///
    /// @cluster: the blocks of a cluster along x, and then y and z if there are any
    /// Returns: a copy whose blocks form clusters of this shape, which must divide the grid
    pub fn with_cluster(&self, cluster: &[u32]) -> Result<Self> {
        let (cluster, grid) = (dimensions(cluster, "cluster")?, self.geometry.grid);
        let divides = grid.iter().zip(cluster).all(|(blocks, group)| blocks % group == 0);
        ensure!(divides, INVALID_CLUSTER_SIZE, "the cluster {cluster:?} does not divide the grid {grid:?}");
        Ok(Self { geometry: Geometry { cluster: Some(cluster), ..self.geometry }, elements: None })
    }

    /// Returns: the number of blocks along x, y and z
    pub fn get_grid(&self) -> Vec<u32> {
        self.geometry.grid.into()
    }

    /// Returns: the number of threads in a block along x, y and z
    pub fn get_block(&self) -> Vec<u32> {
        self.geometry.block.into()
    }

    /// Returns: the number of blocks in a cluster along x, y and z, or an empty list if none was set
    pub fn get_cluster(&self) -> Vec<u32> {
        self.geometry.cluster.map(Vec::from).unwrap_or_default()
    }

    /// Returns: the dynamic shared memory of each block, in bytes
    pub fn get_shared_memory(&self) -> u64 {
        self.geometry.shared_memory.into()
    }

    /// Returns: whether the launch is cooperative
    pub fn is_cooperative(&self) -> bool {
        self.geometry.cooperative
    }

    /// Returns: whether dependent launch was asked for
    pub fn is_dependent_launch(&self) -> bool {
        self.geometry.dependent
    }

    /// Returns: its own priority, or 0 if it takes its stream's
    pub fn get_priority(&self) -> i32 {
        self.geometry.priority.unwrap_or(0)
    }
}
