/* Arm's MPS2 AN386, which QEMU emulates. Put your own chip's addresses here. */
MEMORY
{
  FLASH : ORIGIN = 0x00000000, LENGTH = 256K
  RAM : ORIGIN = 0x20000000, LENGTH = 64K
}
