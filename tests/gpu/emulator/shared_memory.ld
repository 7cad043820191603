/* Gathers the __shared__ variables of all kernels, so that they can be wiped before each block. */
SECTIONS {
  .noinit : ALIGN(64) {
    HIDDEN(genbound_shared_begin = .);
    *(.noinit .noinit.*)
    . = ALIGN(64);
    HIDDEN(genbound_shared_end = .);
  }
} INSERT AFTER .bss;
