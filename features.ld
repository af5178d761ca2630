/* Puts each feature's code together, apart from that of a plain chat. The kernel maps code in runs of 64 KB, so
   where the two are mixed, all of it counts as resident. A function is known by a module in its symbol's name. */
SECTIONS {
  .text.features : {
    *(.text.*6utoipa*)
    *(.text.*6worlds* .text.*8commands5world*)
    *(.text.*5teams* .text.*8commands4team*)
    *(.text.*5oasis* .text.*6topics*)
    *(.text.*6canvas* .text.*6tunnel* .text.*4http3app*)
    *(.text.*10operations* .text.*3cli5setup* .text.*3cli9setup_bot*)
    *(.text.*4rmcp* .text.*5tools3mcp*)
    *(.text.*9documents* .text.*11pdf_extract* .text.*5lopdf* .text.*3zip* .text.*9quick_xml*)
    *(.text.*8schedule7phrases*)
    *(.text.*4wire9anthropic*)
    *(.text.*4wire6gemini*)
    *(.text.*4wire9responses*)
    *(.text.*2qq*)
    *(.text.*6onebot*)
    *(.text.*tungstenite*)
  }
} INSERT AFTER .text;
