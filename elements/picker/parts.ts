/** The parts of the picker's pieces, which the panel and the popover pass on so that a page can style them. */
export const FORWARDED_PARTS =
  'search,search-input,modes,mode,custom,group,header,title,group-count,status,note,favicon,row,name,cost,description,locked,more,switch,notice,footer,total,warning,explanation';
