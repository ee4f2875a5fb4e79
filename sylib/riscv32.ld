/* Lays out an RV32 program as a Linux process, in place of Picolibc's script for microcontrollers. */
ENTRY(_start)
SECTIONS {
  . = 0x10000 + SIZEOF_HEADERS;
  .text : { *(.text .text.*) }
  .rodata : { *(.rodata .rodata.* .srodata .srodata.*) }
  .eh_frame : { KEEP(*(.eh_frame)) }
  . = ALIGN(0x1000);
  .data : { *(.data .data.* .sdata .sdata.*) }
  .tbss : { *(.tbss .tbss.*) }
  .bss : { *(.sbss .sbss.* .bss .bss.* COMMON) }
}
